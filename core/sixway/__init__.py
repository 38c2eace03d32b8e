"""Compare HTML article extractors on your own pages. This package imports no Streamlit."""
