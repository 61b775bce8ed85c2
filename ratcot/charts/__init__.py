"""Private: Plotly figures and heatmap HTML, made from core types."""
