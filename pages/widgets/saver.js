// Saves each file that the server has made, once, and says so.
export default function ({ data, setTriggerValue }) {
  const saved = (window.sixwaySaved ??= new Set());
  if (!saved.has(data.id)) {
    saved.add(data.id);
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([data.text], { type: data.mime }));
    link.download = data.name;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }
  setTriggerValue("saved", data.id);
}
