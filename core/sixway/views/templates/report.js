// Draws the report's charts. Text takes the page's colour, from report.css.
const axis = { gridcolor: "rgba(128,138,155,0.25)", automargin: true, title: { standoff: 12 } };
const template = {
  layout: {
    font: { family: "system-ui, sans-serif", size: 13 },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    xaxis: axis,
    yaxis: axis,
  },
};
for (const box of document.querySelectorAll(".chart")) {
  const { data, layout, config } = JSON.parse(box.dataset.chart);
  box.style.height = `${layout.height ?? 380}px`;
  Plotly.newPlot(box, data, { ...layout, template }, config);
}
