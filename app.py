"""Run with ``streamlit run app.py``, or once installed, ``disfl app``."""

import streamlit as st

from disfl_core.ui.shell import main

# Unlike a plain script, an App also runs `main` for a deep link to a page on a cold server.
app = st.App(main)
