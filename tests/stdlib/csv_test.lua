local check = require "check"

local function read(text, options)
  return csv.read(check.scratch("table.csv", text), options)
end

local clean = frame { { "gene", { "Zoë b", "007", "7" } }, { "mass", { 1234.5, -0.25, 3 } } }
local rows = "Zoë b,1234.5\n007,-0.25\n7,3\n"

for name, text in pairs {
  ["a clean file"] = "gene,mass\n" .. rows,
  ["a BOM and CRLF"] = "\u{feff}gene,mass\r\n" .. rows:gsub("\n", "\r\n"),
  ["CR, and no last line end"] = "gene,mass\rZoë b,1234.5\r007,-0.25\r7,3",
  ["semicolons and decimal commas"] = "gene;mass\nZoë b;1.234,5\n007;-0,25\n7;3\n",
  ["tabs"] = "gene\tmass\n" .. rows:gsub(",", "\t"),
  ["quotes"] = '"gene","mass"\n"Zoë b","1,234.5"\n"007","-0.25"\n"7","3"\n',
  ["blank rows"] = "\ngene,mass\n\nZoë b,1234.5\n  \n007,-0.25\n7,3\n,\n,\n",
  ["spaces"] = 'gene , mass\n Zoë\u{a0}b , 1234.5\n" 007 ",\u{2212}0.25\n7\u{a0},3 \n',
  ["a title"] = "Survey, spring 2020\n\ngene,mass\n" .. rows,
  ["a padded title"] = "Sample data,\ngene,mass\n" .. rows,
  ["remarks"] = "# Exported: today\n# Source: us\ngene,mass\n" .. rows,
  ["group names"] = ",Values\ngene,mass\n" .. rows,
  ["a separator line"] = "sep=|\ngene|mass\n" .. rows:gsub(",", "|"),
  ["separators at the ends"] = "gene,mass,\n" .. rows:gsub("\n", ",\n"),
  ["decomposed accents"] = "gene,mass\n" .. rows:gsub("ë", "e\u{308}"),
} do
  check.test("reads " .. name, function() check.equal(read(text), clean) end)
end

check.test("finds a name in any letter case", function()
  local f = read("GENE,Größe,Body Mass\na,1,2\n")
  check.equal(f.gene[1], "a")
  check.equal(f:column("GRÖSSE")[1], 1)
  check.equal(f.body_mass[1], 2)
  check.fails("did you mean 'GENE'", f.column, f, "GENF")
end)

check.test("tells a header from data", function()
  for text, count in pairs {
    ["1.5\n2.5\n"] = 2, ["x\n1.5\n2.5\n"] = 2, ["a,1\nb,2\n"] = 2, ["oak\nash\noak\n"] = 3,
    ["otu1\notu2\n"] = 2, ["word\nthe\nword\n"] = 2, ["locus\nab1\ncd2\nef3\n"] = 3,
    ["Species A\nSpecies B\nSpecies A\n"] = 3, ["My survey of trees\n\nspecies\noak\n"] = 1,
    ["tree\n" .. ("oak\nash\n"):rep(20)] = 40, ["Some masses\n\n1\n2\n"] = 2,
  } do
    check.equal(#read(text):column(1), count, text)
  end
end)

check.test("a doubtful header is used only by name", function()
  local f = read("elm\noak\nash\n")
  check.equal(#f.elm, 2)
  check.fails("line 1 ('elm') could be a header or data", f.column, f, 1)
  check.fails("could be a header", tally, f)
  check.equal(#read("elm\noak\nash\n", { header = false }):column(1), 3)
end)

check.test("identifiers stay distinct", function()
  check.equal(tally(read("id\n007\n7\n07\n").id).k, 3)
  check.equal(tally(read("id\n9007199254740992\n9007199254740993\n").id).k, 2)
  check.equal(tally(read("id\n1.10\n1.1\n", { text = true }).id).k, 2)
end)

check.test("one column with decimal commas", function()
  check.equal(read("mass\n2,5\n3,75\n").mass, array { 2.5, 3.75 })
end)

check.test("a missing value is neither a label nor zero", function()
  local f = read('gene,mass\n\na,1\n,2\nNA,-\n"b\nc",#DIV/0!\nnull,5\n')
  check.equal(f.gene:missing(), array { 2, 3 })
  check.equal(f.mass:missing(), array { 3, 4 })
  check.equal(f:line_of(5), 8)
  check.fails("[2] is missing", tally, f.gene)
  check.contains(f, "'mass' has 2 missing, the first in row 3 (line 5)")
  check.equal(#f:complete(), 2)
  check.equal(read('mass\n1\n""\n2\n').mass:missing(), array { 2 })
  check.equal(read("country,x\nNA,1\nNO,-99\n", { missing = "-99" }).country[1], "NA")
  check.equal(read("x\n1\n-99\n", { missing = { -99 } }).x:missing(), array { 2 })
end)

check.test("refuses what is ambiguous or broken, by its line", function()
  for text, message in pairs {
    ['gene,n\na,5\nb,"1,234"\n'] = "line 3 has '1,234'",
    ["gene;n\na;1.234\nb;7\n"] = "line 2 has '1.234'",
    ['gene,n\na,1\n"b,2\nc,3\n'] = "line 3 has a quote that is never closed",
    ['gene,n\n5" nail,1\n'] = "line 2 has a stray quote",
    ["gene,n\na,1\nb,2,3\nc,4\n"] = "line 3 ('b', ...) has 3 cells",
    ["gene,n\na,1\nb,2\nSource: us\n"] = "line 4",
    ["gene,n\na,1\nb,2\nTotal,3\n"] = "line 4 is a total",
    ["gene,mass\nname,kg\na,1\nb,2\n"] = "line 2 ('name', 'kg')",
    ["gene\na\nZo\xeb\n"] = "line 3 is not UTF-8",
    ["\n\n"] = "is empty",
  } do
    check.fails(message, read, text)
  end
  check.fails("is a total", read, "gene,n\na,1\nb,2\nTotal,3\n", { text = true })
  check.fails("No such file", csv.read, check.scratch("absent.csv"))
  check.fails("did you mean 'header'", read, "x\n1\n", { heder = true })
end)

check.test("each refusal has an option that settles it", function()
  check.equal(read('gene,n\nb,"1,234"\n', { decimal = "." }).n[1], 1234)
  check.equal(read("gene;n\nb;1.234\n", { decimal = "." }).n[1], 1.234)
  check.equal(read('gene,n\n5" nail,1\n', { quotes = false }).gene[1], '5" nail')
  check.equal(#read("gene,n\na,1\nb,2\nTotal,3\n", { rows = 2 }), 2)
  check.equal(read("gene\nZo\xeb\n", { encoding = "cp1252" }).gene[1], "Zoë")
  check.equal(read("\xff\xfex\0\n\0007\0", { encoding = "UTF-16" }).x[1], 7)
  check.equal(read("  12 oak\n   3 ash\n", { separator = "space" }).column1, array { 12, 3 })
  check.equal(read("a,b\nx,y\n1,2\n", { skip = 1 }).y[1], 2)
end)

check.test("what is written reads back the same", function()
  local texts = {
    "=1+1", "+a", "-", "@x", "007", "7", "NA", "", " a ", "a,b", 'a"b', "a\nb", "'=x", "'tis",
    "a;b", "1,5", "```",
  }
  local numbers = { 0.1, 1 / 3, 1e300, 5e-324, 2 ^ 53 + 2, 1e15, -1 / 0, 1e17, 123456789012 }
  for i = #numbers + 1, #texts do numbers[i] = math.exp(i) end
  local f, path = frame { { "=text", texts }, { "x", numbers } }, check.scratch("out.csv")
  f:write(path)
  check.equal(csv.read(path), f)
  check.contains(check.read(path), '"\'=text",x\n"\'=1+1",0.1\n')
  frame { { "x", { 1, 0 / 0 } } }:write(path)
  check.equal(csv.read(path).x:missing(), array { 2 })
end)

check.test("a long file with line breaks in quotes keeps its rows and lines", function()
  local f = read("note,x\n" .. ('"a\n""b"",c",1.5\n'):rep(150000))
  check.equal(f.x:sum(), 225000)
  check.equal(tally(f.note).k, 1)
  check.equal(f:line_of(150000), 300000)
end)

check.test("reads standard input", function()
  local command = [[printf 'x\n1\n2\n' | %s -e 'print(csv.read("-").x:sum())']]
  check.contains(check.shell(command:format(check.program)), "3.0")
end)

check.test("numbers of any size are written so that they read back exactly", function()
  seed(4)
  local path, uniform = check.scratch("exact.csv", ""), law.uniform(-1, 1)
  local x = uniform:sample(40000) * 10 ^ (20 * uniform:sample(40000))
  local near_tens = 10 ^ (18 * uniform:sample(40000) // 1) * (1 + 1e-15 * uniform:sample(40000))
  local written = frame { { "x", x }, { "near_tens", near_tens } }
  written:write(path)
  check.equal(csv.read(path) == written, true)
  frame { { "x", { 0.1, -2.5, 1200, 0, 0.00025, 1 / 3, 1e-7 } } }:write(path)
  check.equal(check.read(path), "x\n0.1\n-2.5\n1200\n0\n0.00025\n0.33333333333333331\n1e-07\n")
end)
