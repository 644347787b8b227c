"""The ACNN of Jamshid Lou, Anderson and Johnson 2018, and its CNN baseline."""
