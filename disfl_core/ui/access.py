"""What the present visitor may do."""

import streamlit as st


def may_read_server_paths() -> bool:
    """Only the person at this machine may type a path on it."""
    return st.get_option("server.address") in ("127.0.0.1", "localhost", "::1")
