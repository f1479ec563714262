"""The Streamlit pages and their launcher."""
