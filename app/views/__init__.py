"""One page to a file. The folder must not be called `pages`, which Streamlit would serve by itself."""
