"""The Streamlit app: thin, over akgp.store, akgp.reports and akgp.ratings."""
