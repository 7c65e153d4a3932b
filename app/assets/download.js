// Saves text that came over the signed-in connection. Streamlit's own button serves it at an open URL.

export default function ({ data, parentElement }) {
  const url = URL.createObjectURL(new Blob([data.text]));
  Object.assign(parentElement.querySelector("a"), { href: url, download: data.name, textContent: data.label });
  return () => URL.revokeObjectURL(url);
}
