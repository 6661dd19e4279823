// Everything that a user wrote arrives as JSON, so it stays text.
#let doc = json("report.json")
#let (rule, shade, x) = (0.3pt + luma(190), luma(235), doc.inset * 1pt)

#let table-of(b) = table(
  columns: b.columns.map(width => width * 1pt),
  align: b.figures.map(figure => if figure { right } else { left }),
  stroke: (x: none, y: rule),
  inset: b.indents.map(indent => (left: indent * 1pt, right: x, y: b.padding * 1pt)),
  table.header(..b.headings.map(heading => table.cell(fill: shade, strong(heading)))),
  ..for (title, rows) in b.sections {
    if title != none {
      (table.header(level: 2, table.cell(colspan: b.columns.len(), align: left, inset: (top: 7pt), strong(title))),)
    }
    rows.flatten()
  },
)

// A long report has its rows as lines of text, and the top of a page repeats the headings that are `running`.
#let running = state("running", (none, none))
#let lines-of(b) = {
  let y = b.padding * 1pt
  let headings = block(fill: shade, stroke: (y: rule), spacing: y, text(b.size * 1pt, {
    for (heading, width, indent, figure) in b.headings.zip(b.columns, b.indents, b.figures) {
      let inset = (left: indent * 1pt, right: x, y: y)
      box(width: width * 1pt, inset: inset, align(if figure { right } else { left }, strong(heading)))
    }
  }))
  let ruled = box(height: 0.65em, outset: (top: y, right: b.columns.sum() * 1pt), stroke: (top: rule))
  let indent = box(height: 0.65em + 4pt, width: x)
  block(sticky: true, below: y, running.update((headings, none)) + headings)
  set text(kerning: false, cjk-latin-spacing: none)
  set par(leading: 2 * y, linebreaks: "simple")
  for (number, (title, rows)) in b.sections.enumerate(start: 1) {
    let lines = ()
    for row in rows {
      lines.push(ruled + for (at, part) in row.split("\t").enumerate() {
        // Between tabs is what runs from right to left. Typst fails to write Arabic without kerning.
        if calc.odd(at) { box(text(kerning: true, part)) } else { part }
      })
    }
    if title != none { lines.insert(0, indent + running.update((headings, title)) + text(kerning: true, strong(title))) }
    if lines != () { lines.last() += running.update((if number < b.sections.len() { headings }, none)) }
    for some in lines.chunks(100) { block(above: y, below: 2 * y, some.join(linebreak())) }
  }
}
#let repeated = context {
  let (headings, title) = running.get()
  headings
  if title != none { block(height: 12pt, inset: x, clip: true, align(top, text(9pt, strong(title)))) }
}

#set document(title: doc.title)
#set text(size: 10pt, lang: doc.lang, hyphenate: false)
#set page(
  paper: "a4",
  margin: (x: 1.8cm, top: if doc.long { 2.6cm } else { 1.8cm }, bottom: 2cm),
  header: if doc.long { repeated },
  header-ascent: x,
  footer: context text(7.5pt, fill: luma(70))[#doc.stamp #h(1fr) #counter(page).display("1 / 1", both: true)],
  background: if doc.draft { rotate(-40deg, text(80pt, fill: luma(238), doc.stamp)) },
)
#show heading.where(level: 1): set text(13pt, fill: rgb("#0b4f79"))
#show heading.where(level: 2): set text(11pt)
#show heading: set block(above: 1.2em, below: 0.7em)

#block(below: 1em, text(16pt, weight: "bold", doc.title))
#for (at, b) in doc.blocks.enumerate() {
  let following = ("", ..doc.blocks.slice(at + 1, calc.min(at + 3, doc.blocks.len())).map(next => next.kind + " ")).join()
  // A pin's finding and note stay with its chart or table.
  set block(sticky: true) if b.kind == "paragraph" and following.contains(regex("^(paragraph )?(picture|table)"))
  if b.kind == "heading" { heading(level: b.level, b.text) }
  else if b.kind == "picture" { block(image(b.file, width: 100%)) }
  else if b.kind == "table" {
    set text(b.size * 1pt, number-width: "tabular")
    let rows = if doc.long { lines-of(b) } else { table-of(b) }
    // A block keeps a copy of all that is in it, so a long table goes without.
    if b.breakable { rows } else { block(breakable: false, rows) }
  }
  else if b.style == "note" { block(stroke: (left: 2pt + rgb("#0072b2")), inset: (left: 8pt, y: 4pt), b.text) }
  else if b.style == "small" { block(spacing: 0.8em, text(8.5pt, b.text)) }
  else if b.style == "break" { pagebreak() }
  else { block(text(if b.style == "lead" { 11.5pt } else { 10pt }, b.text)) }
}
