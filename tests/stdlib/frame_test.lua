local check = require "check"

local f = frame { { "name", { "b", "a", "c" } }, { "x", { 2.5, 10, 0 / 0 } }, notes = { "Note." } }

check.test("columns and rows", function()
  check.equal(#f, 3)
  check.equal(f.x[2], 10)
  check.equal(f[1].name, "b")
  check.equal(f[4], nil)
  check.equal(frame.from_rows(f:rows(), f:names()):complete(), f:slice(1, 2))
  check.equal(frame.from_rows { { b = 1 }, { a = 2, b = 3 } }.a:missing(), array { 1 })
  check.equal(f:where(function(row) return row.x > 3 end).name[1], "a")
  check.equal(f:sorted("name").x[1], 10)
  check.equal(table.concat(f:sorted("x", { descending = true }).name:totable()), "abc")
  check.equal(f:with("y", { 1, 2, 3 }):select { "y" }, frame { { "y", { 1, 2, 3 } } })
end)

check.test("prints as a table", function()
  check.equal(tostring(f), "name     x\nb      2.5\na     10.0\nc\nNote.")
  check.contains(frame { { "n", array.linspace(1, 1000, 1000) } }, "984 more rows")
  check.equal(tostring(frame { { "a", { "\27[31m" } } }):find("\27"), nil)
end)

check.test("stands for its numbers", function()
  check.equal(array(frame { { "x", { 1, 2 } } }), array { 1, 2 })
  check.equal(matrix(frame { { "x", { 1 } }, { "y", { 2 } } }), matrix { { 1, 2 } })
  check.fails("choose one of name, x", array, f)
end)

check.test("a study adds methods", function()
  local methods = { twice = function(self) return 2 * self.x[1] + self:info().offset end }
  check.equal(frame { { "x", { 4 } }, methods = methods, info = { offset = 1 } }:twice(), 9)
end)

check.test("refuses what is no frame", function()
  check.fails("'y' has 1 rows, but 'x' has 2", frame, { { "x", { 1, 2 } }, { "y", { 1 } } })
  check.fails("two columns", frame, { { "x", { 1 } }, { "x", { 1 } } })
  check.fails("a column is written", frame, { x = { 1 } })
  check.fails("f:with", function() f.z = 1 end)
end)

check.test("a write that fails says so", function()
  check.fails("No space left", f.write, f, "/dev/full")
  check.fails("cannot write", f.write, f, check.scratch("absent/out.csv"))
end)

check.test("a report keeps text as text", function()
  local path = check.scratch("report.html")
  frame { { "<b>", { "<script>", "&" } }, { "x", { 1, 2 } }, title = "</title>" }:report(path)
  local page = check.read(path)
  check.contains(page, "<td>&lt;script&gt;</td>")
  check.contains(page, "<svg")
  check.equal(page:find("<script") or page:find("<b>"), nil)
end)

check.test("complete rows and sorted labels allow for what is missing", function()
  local gappy = frame { { "x", { 1, 0 / 0, 3, 4, 5 } }, { "tag", { "b", "a", 0 / 0, 10, 9 } } }
  check.equal(gappy:complete().x, array { 1, 4, 5 })
  check.equal(gappy:sorted("tag").x:slice(1, 2), array { 5, 4 })
  check.equal(gappy:sorted("tag").x:slice(4), array { 1, 3 })
  check.equal(gappy:slice(-2).x, array { 4, 5 })
  check.fails("count of days", function() return array { 45322 }:years() end)
end)
