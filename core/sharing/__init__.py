"""What a team shows to others and says to itself: share links, public results and notes."""
