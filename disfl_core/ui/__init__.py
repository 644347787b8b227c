"""The Streamlit shell and what its pages share."""
