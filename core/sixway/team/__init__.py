"""Who is a member of the team, and what the team shows to others."""
