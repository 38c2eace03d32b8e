"""Each chart is a function from a DataFrame to a Plotly figure."""
