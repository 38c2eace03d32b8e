"""The labels on the screens that messages about addresses point to."""

REFRESH_LABEL = "Fetch all again"
RETRY_LABEL = "Ask failed addresses again"
