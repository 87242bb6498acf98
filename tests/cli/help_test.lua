-- Finding and wording help. `make examples` checks that every name has some.
local check = require "check"
local lookup = require "polya.help.lookup"

local function says(subject, ...)
  local text = lookup(subject):gsub("\27%[[%d;]*m", ""):gsub("%s+", " ")
  for _, part in ipairs({ ... }) do check.contains(text, part) end
end

check.test("the overview names every public function and family", function()
  for name, value in pairs(polya) do
    if type(value) == "function" or type(value) == "table" then says(nil, name .. " ") end
  end
end)

check.test("a family has its parameters, ranges, formula and example", function()
  says(ngg, "ngg{alpha, sigma [, base]}", "[0, 1)", "Gamma(1 - sigma)", "Example", ":discovery")
  check.equal(lookup("ngg"), lookup(ngg))
  check.equal(lookup(" ngg{}"), lookup(ngg))
end)

check.test("a value has its summary and methods", function()
  says(dp{ alpha = 2 }:update{ 1, 1 }, "n = 2", ":update", ":plot")
  says(law.normal(0, 1), ":quantile")
  says(merging(dp{ alpha = 1 }, dp{ alpha = 2 }, { 1, 1, 2 }), ":rate", ":where")
end)

check.test("a method is found by its variable, its class or alone", function()
  _G.some_model = dp{ alpha = 1 }
  for _, subject in ipairs({ "some_model:update", "dp:update", "update", _G.some_model.update }) do
    says(subject, "model:update(")
  end
  _G.some_model = nil
  says("quantile", "array:quantile", "law:quantile")
end)

check.test("other words find metrics, mentions or the nearest name", function()
  says("w1", "Wasserstein")
  says("marginal likelihood", "model:log_evidence")
  says("distanse", "did you mean 'distance'")
  says("%[", "no help")
  says(string.format, "C function")
  says(5, "a Lua number")
end)

check.test("a user's own comments become help", function()
  local path = check.scratch("own.lua", [[
---@class Choices
---@field by? integer the step

--- Doubles a number. Or adds a step,
--- if one is given.
---```lua
---print(4)
---```
---@param x fun(a: number): number the source
---@param options? Choices
---@return number
return function(x, options) end]])
  says(dofile(path), "(x [, options]) -> number Doubles a number. Or adds a step, if one is given.",
    "x the source (fun(a: number): number)", "options.by the step (integer)", "Example print(4)")
end)

check.test("the stubs are Lua, and the reference's links all lead somewhere", function()
  for _, make in pairs(require "polya.help.stubs") do assert(load(make())) end
  local page, links = require "polya.help.reference" (), 0
  for anchor in page:gmatch("%]%(#([%w_-]+)%)") do
    assert(page:find('<a id="' .. anchor .. '">', 1, true), anchor)
    links = links + 1
  end
  assert(links > 20)
end)
