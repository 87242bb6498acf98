local check = require "check"

local script = check.scratch("demo.lua", [[
local job = require "polya.job"
job.run({
  name = "demo", summary = "Averages a column.",
  arguments = { { "file", help = "a CSV file" } },
  options = {
    { "column", value = "NAME", help = "the column" }, { "first", help = "the first column" },
    { "burn-in", value = "N", type = "integer", min = 0, max = 9, default = 2, help = "a count" },
  },
  exclusive = { { "column", "first" } },
}, arg, function(options, report)
  local x, name = job.numbers(job.read(options), options.column, "--column")
  report:text("Read " .. name)
  report:table("mean", frame { { "mean", { x:mean() } } })
  report:figure("values", x)
  report:finding("All <is> well.")
  report:values { draw = math.random(1e9), burn_in = options.burn_in }
end)
]])

local function run(text, options, before)
  local file = check.scratch("data.csv", text)
  return check.shell(table.concat({ check.program, before or "", script, file, options }, " "))
end

check.test("prints its parts in order", function()
  local output, code = run("mass\n1\n2\n", "")
  check.equal(code, 0)
  assert(output:find("Read mass.*1%.5.*└.*All <is> well"), output)
  check.contains(run("", "--help"), "a count (default 2)")
end)

check.test("a wrong command line exits with 2", function()
  for options, message in pairs {
    ["--colum x"] = "did you mean '--column'", ["--column"] = "needs a value",
    ["--burn-in 1.5"] = "a whole number from 0 to 9", ["--first --column x"] = "cannot go together",
    ["extra"] = "unexpected argument 'extra'",
  } do
    local output, code = run("x\n1\n", options)
    check.contains(output, message)
    check.equal(code, 2)
  end
end)

check.test("a wrong file exits with 1, on one line", function()
  for _, case in ipairs {
    { "a,b\n1,2\n", "", "2 columns (a, b): choose one with --column" },
    { "a,b\n1,2\n\n3,\n", "--column B", "line 4 has no value for 'b'" },
    { "a,b\n1,2\n3,about 4\n", "--column 2", "line 3 has 'about 4'" },
    { "elm\noak\n", "", "give --header yes or --header no" },
    { 'n\n007\n"1,234"\n', "", "line 3 has '1,234', which could have thousands" },
    { "date\n01/02/2024\n", "", "not a date in the form" },
  } do
    local output, code = run(case[1], case[2])
    check.contains(output, case[3])
    check.equal(select(2, output:gsub("\n", "")), 1)
    check.equal(code, 1)
  end
end)

check.test("JSON keeps every digit, under a fixed seed", function()
  local function draw(...) return run("x\n0.1\n0.2\n", ...):match('"draw": (%d+)') end
  local json = run("x\n0.1\n0.2\n", "--json")
  check.equal(tonumber(json:match('"mean": %[(.-)%]')), (0.1 + 0.2) / 2)
  check.equal(draw("--json"), json:match('"draw": (%d+)'))
  check.equal(draw("--json --seed 7"), draw("--json", "--seed 7"))
  assert(draw("--json --seed 7") ~= draw("--json"))
end)

check.test("--out writes the tables, the plots and the page", function()
  local folder = check.scratch("new/results")
  run("day\n2023-01-01\n2024-01-01\n", "--out " .. folder)
  check.equal(csv.read(folder .. "/mean.csv").mean[1], 2023.5)
  check.contains(check.read(folder .. "/values.png"), "PNG")
  local order = "All &lt;is&gt; well.*<table>.*<svg.*seed 1.*polya %-%-seed 1 %-%-run demo"
  assert(check.read(folder .. "/report.html"):find(order))
end)
