"""Addresses become documents. This is the only part of Sixway that asks a site for anything."""
