// Everything that a user wrote arrives as JSON, so it stays text.
#let doc = json("report.json")
#set document(title: doc.title)
#set text(size: 10pt, lang: doc.lang, hyphenate: false)
#set page(
  paper: "a4",
  margin: (x: 1.8cm, top: 1.8cm, bottom: 2cm),
  footer: context text(7.5pt, fill: luma(70))[#doc.stamp #h(1fr) #counter(page).display("1 / 1", both: true)],
  background: if doc.draft { rotate(-40deg, text(80pt, fill: luma(238), doc.stamp)) },
)
#show heading.where(level: 1): set text(13pt, fill: rgb("#0b4f79"))
#show heading.where(level: 2): set text(11pt)
#show heading: set block(above: 1.4em, below: 0.8em)

#let grid-of(b) = {
  let letters = b.widths.sum()
  set text(size: calc.min(9pt, 1020pt / letters), number-width: "tabular")
  block(width: if letters < 60 and b.role != "signatures" { letters / 60 * 100% } else { 100% }, table(
    columns: b.widths.map(w => w * 1fr),
    align: b.figures.map(f => if f { right } else { left }),
    stroke: (x: none, y: 0.3pt + luma(190)),
    inset: (x: 3pt, y: if b.role == "signatures" { 10pt } else { 3pt }),
    table.header(..b.headings.map(h => table.cell(fill: luma(235), strong(h)))),
    ..b.rows.map(row => if row.len() == 1 and b.widths.len() > 1 {
      table.header(level: 2, table.cell(colspan: b.widths.len(), align: left, inset: (top: 7pt), strong(row.first())))
    } else { row }).flatten(),
  ), breakable: b.rows.len() > 12)
}

#block(below: 1em, text(18pt, weight: "bold", doc.title))
#for (at, b) in doc.blocks.enumerate() {
  // A pin's finding and note stay with its chart or table.
  set block(sticky: true) if b.kind == "Paragraph" and doc.blocks.slice(at + 1, calc.min(at + 3, doc.blocks.len())).any(next => next.kind in ("Picture", "Table"))
  if b.kind == "Heading" { heading(level: b.level, b.text) }
  else if b.kind == "Picture" { block(image(b.file, width: 100%)) }
  else if b.kind == "Table" { grid-of(b) }
  else if b.style == "note" { block(stroke: (left: 2pt + rgb("#0072b2")), inset: (left: 8pt, y: 4pt), b.text) }
  else if b.style == "small" { block(spacing: 0.8em, text(8.5pt, b.text)) }
  else if b.style == "break" { pagebreak() }
  else { block(text(if b.style == "lead" { 11.5pt } else { 10pt }, b.text)) }
}
