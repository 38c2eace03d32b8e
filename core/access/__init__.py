"""Who is a member of the team: the local user, or someone who has signed in."""
