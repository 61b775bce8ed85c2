"""Private: sign-in, routes and widgets. With app.py and pages/, all that knows Streamlit."""
