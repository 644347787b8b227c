import streamlit as st

st.title("inspect")
