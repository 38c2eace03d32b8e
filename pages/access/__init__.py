"""The server's side of access: who a session is, and what a request may reach."""
