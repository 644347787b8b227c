import streamlit as st

st.title("error_analysis")
