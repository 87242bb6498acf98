-- What the prompt does with its input. Keys and the screen are in terminal_test.c.
local check = require "check"

local function session(input)
  local path = check.scratch("input", input .. "\n")
  local output = check.shell(check.program .. [[ -e '_PROMPT, _PROMPT2 = "", ""' -i <]] .. path)
  return (output:match("^[^\n]*\n(.-)\n*$"))
end

local function script(code)
  local path = check.scratch("study.lua", code)
  local folder = check.folder:gsub("%p", "%%%0")
  return (check.shell(check.program .. " " .. path):gsub(folder .. "/", ""))
end

check.test("expressions print, statements do not, and _ holds the last value", function()
  check.equal(session("1 +\n2, nil\nx = 5\nprint()\nmath.abs(-9);\n_ * x -- why\n-- only\n=_"),
    "3\tnil\n\n15\n15")
end)

check.test("locals survive, shared with closures and apart from globals", function()
  check.equal(session([[
local n, empty = 1
local function bump() n = n + 1 return n end
n = 10
bump()
n, _G.n
local n = "new"
bump(), n
empty = 3
empty, _G.empty
do local inner = 1 end
inner
local dp = 5
dp, type(_G.dp) ~= "number"]]), "11\n11\tnil\n12\tnew\n3\tnil\nnil\n5\ttrue")
end)

check.test("constants stay constant", function()
  local output = session(
    "local c <const> = 5\nlocal t <const> = {}\nc = 6\nt = 1\nc\nlocal c\nc = 7\nc")
  check.contains(output, "const variable 'c'")
  check.contains(output, "const variable 't'")
  check.contains(output, "\n5\n7")
end)

check.test("there may be more locals than one function can hold", function()
  local lines = {}
  for i = 1, 300 do lines[i] = ("local v%d = %d"):format(i, i) end
  check.equal(session(table.concat(lines, "\n") .. "\nv1 + v300"), "301")
end)

check.test("tables print compactly", function()
  check.equal(session([[{1, "a\n", b = {true}, ["x y"] = 2.5}]]),
    [[{1, "a\n", b = {true}, ["x y"] = 2.5}]])
  check.equal(session("t = {} t.t = t\nt"), "{t = {itself}}")
  local long = session("t = {} for i = 1, 1e6 do t[i] = i end\nt")
  check.contains(long, "12, ... 999984 more")
  check.contains(long, "1000000")
  assert(#long < 200 and #session("('é'):rep(1e6)") < 1e4)
end)

check.test("a value that cannot print is an error, and the prompt goes on", function()
  local output = session("setmetatable({}, {__tostring = function() error('no') end})\n6 * 7")
  check.contains(output, "error: no")
  check.contains(output, "42")
end)

check.test("the user may take Lua's own names", function()
  local output = session("table, type, next, load, require, io, math = 1, 2, 3, 4, 5, 6, 7\n"
    .. "{table, type}\nframe{{'height', {1.5}}}\nnothing()\n?dp")
  for _, part in ipairs({ "{1, 2}", "height\n", "global 'nothing'", "Dirichlet" }) do
    check.contains(output, part)
  end
end)

check.test("slips get a suggestion", function()
  local output = session([[
local genes = {1, 1, 2}
m = dp{alpha = 1}
distanse(m, m)
m:updat(genes)
m:update(genes):log_evidense()
law.nromal(0, 1)
m:update(gens)
sqrt(2)
help(mergin)
y <- 1
1 != 2]])
  for _, hint in ipairs({ "'distance'?", "'update'?", "'log_evidence'?", "'normal'?", "'genes'?",
    "'math.sqrt'?", "'merging'?", "assign with =", "is ~=" }) do
    check.contains(output, hint)
  end
end)

check.test("an error in a script quotes the user's lines and nothing of ours", function()
  local output = script("local function go()\n  local f = csv.read('absent.csv')\nend\ngo()")
  check.contains(output, "absent.csv")
  check.contains(output, "\n  study.lua:2 | local f = csv.read('absent.csv')\n  study.lua:4 | go()")
  assert(not output:find("share/polya") and not output:find("[C]", 1, true), output)
end)

check.test("an error in the last step of an expression is on its own line", function()
  check.contains(session("absent.field -- a comment"), "input 1:1 | absent.field")
end)

check.test("endless recursion gives a short message", function()
  local output = script("local function f() return 1 + f() end\nf()")
  check.contains(output, "stack overflow")
  assert(#output < 300, output)
end)

local complete = require "polya.prompt.complete"

local function offers(before)
  return table.concat(complete(before, before:match("[%w_]*$")), " ")
end

check.test("completion knows the result of a call without making it", function()
  check.equal(offers("dp{alpha = error()}:update({1}):discov"), "discovery(")
  check.equal(offers("merging(a, b, x):ra"), "rate(")
  check.equal(offers("csv.read('x'):wh"), "where(")
  check.equal(offers("mixture{}:update(x):mc"), "mcmc(")
  check.equal(offers("law.normal(0, 1):quant"), "quantile(")
end)

check.test("completion offers the options and choices that are left", function()
  check.equal(offers("x = ngg{alpha = f(1, 2),\n "), "base sigma")
  check.equal(offers("distance(a, b, {met"), "metric = ")
  check.equal(offers("distance(a, b, {metric = 'hel"), "hellinger")
  check.equal(offers("merging(a, b, x, y, {rep"), "repeats = ")
  check.equal(offers("plot{xlo"), "xlog = ")
  check.equal(offers("ngg{alpha = mat"), "math matrix")
  check.equal(offers("-- dist"), "")
end)
