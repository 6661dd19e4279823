// Files go in pieces, since the server drops a message of over 10 MB without a word.
const PIECE = 2 << 20;

export default {
  render({ model, el }) {
    const zone = Object.assign(el.appendChild(document.createElement("label")), { className: "rk-drop" });
    const text = Object.assign(zone.appendChild(document.createElement("span")), { textContent: model.get("label") });
    const input = Object.assign(zone.appendChild(document.createElement("input")), { type: "file", multiple: model.get("multiple") });
    const send = async (files) => {
      const large = files.find((file) => file.size > model.get("limit"));
      if (large) return model.send({ refused: large.name });
      for (const file of files) {
        for (let start = 0; start < file.size || !start; start += PIECE) {
          text.textContent = `${file.name} ${Math.round((100 * start) / (file.size || 1))}%`;
          model.send({ name: file.name, first: !start }, undefined, [await file.slice(start, start + PIECE).arrayBuffer()]);
        }
      }
      text.textContent = model.get("label");
      model.send({ done: true });
    };
    const take = (files) => files.length && send([...files]).catch(() => model.send({ unread: files[0].name })).finally(() => (input.value = ""));
    input.onchange = () => take(input.files);
    zone.ondragover = (event) => (event.preventDefault(), event.stopPropagation());
    zone.ondrop = (event) => (event.preventDefault(), event.stopPropagation(), take(event.dataTransfer.files));
  },
};
