// The kernel makes the file when asked. It is saved from a Blob, since Voilà serves no plain files.
export default {
  render({ model, el }) {
    const button = Object.assign(el.appendChild(document.createElement("button")), { className: "rk-button", textContent: model.get("label") });
    button.dataset.waiting = model.get("waiting");
    button.onclick = () => {
      if (button.ariaBusy === "true") return;
      button.ariaBusy = "true";
      model.send("make");
    };
    model.on("msg:custom", (name, buffers) => {
      if (button.ariaBusy !== "true") return;
      button.ariaBusy = "false";
      if (!name) return;
      const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(new Blob(buffers)), download: name });
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60000);
    });
  },
};
