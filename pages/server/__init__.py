"""All that touches Streamlit's internals: who a session is, and what a request may reach."""
