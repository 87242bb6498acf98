-- Families written in Lua.
local core = require "polya.core"

---@class FamilySpec
---@field name string of the constructor; defining it again replaces it
---@field summary? string one sentence, for help
---@field details? string more for help
---@field formula? string in plain text, for help
---@field example? string Lua that builds a model; check-plugin starts from it
---@field params? table[] each has name, help, kind, default, fitted, and bounds such as above
---@field check? fun(p: table) raises an error if the parameters do not go together
---@field join? fun(p: table, size: number, n: number, k: number): number the weight of one block
---@field open? fun(p: table, n: number, k: number): number the weight of a new block
---@field log_probability? fun(p: table, blocks: table): number blocks has n, k, times and labels
---@field discount? fun(p: table): number sigma, if join is a multiple of size - sigma
---@field data? string what a model sees: "numbers" (the default), "counts", "points" or "labels"
---@field inputs? string the same for x, which makes a model supervised
---@field footing? string what the evidence is a probability of; by default it follows from data
---@field init? fun(p: table): any the state of a prior; by default an empty table
---@field observe? fun(p: table, state: any, data: any, y: any): any changes or returns the state
---@field log_evidence? fun(p: table, state: any): number of all that the state has seen
---@field predict? fun(p: table, state: any, at: any): polya.law the law of the next observation
---@field sample? fun(p: table, state: any, n: any): any by default derived from predict

local family = { log_gamma = core.log_gamma, log_rising = core.log_rising }

---Defines a family in Lua, and returns its constructor.
---Give either a partition rule (`join`, `open`, `log_probability`) or a model (`observe`,
---`log_evidence`, and perhaps `init`, `predict`, `sample`). Each function first gets the table of
---parameters. The family then has help, completion, `fit`, `compare`, `merging` and `save`. While
---a model with a rule in Lua is alive, polya computes on one thread.
---```lua
---local log_rising = polya.family.log_rising
---local coin = polya.family{
---  name = "coin", data = "counts",
---  params = {{name = "a", help = "prior heads, and tails", above = 0, default = 1}},
---  init = function(p) return {heads = 0, tails = 0} end,
---  observe = function(p, seen, x)
---    seen.heads, seen.tails = seen.heads + x:sum(), seen.tails + #x - x:sum()
---  end,
---  log_evidence = function(p, seen)
---    return log_rising(p.a, seen.heads) + log_rising(p.a, seen.tails)
---      - log_rising(2 * p.a, seen.heads + seen.tails)
---  end,
---}
---print(coin{a = 2}:update{1, 0, 1}:log_evidence())
---```
---@param spec FamilySpec
---@return fun(params?: table): polya.model
local function define(_, spec)
  core.define_family(require("polya.family.adapt")(spec))
  table.insert(core.definitions, { "family", spec })
  return core[spec.name]
end

return setmetatable(family, { __call = define })
