"""Everything in Sixway except the screens. Imports no Streamlit."""
