"""Run with ``streamlit run app.py``, or once installed, ``disfl app``."""

import streamlit as st

from disfl_core.ui.shell import main, server_parts

# Unlike a plain script, an App also runs `main`, and so the sign-in check, for a deep link on a cold server.
app = st.App(main, **server_parts())
