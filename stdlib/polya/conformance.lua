-- The conformance suite: runs on a plugin's families and metrics the checks that apply to them.
local core = require "polya.core"
local examples = require "polya.conformance.examples"
local expect = require "polya.conformance.expect"
local metrics = require "polya.conformance.metrics"
local specimens = require "polya.conformance.specimens"

---@class Check
---@field name string
---@field needs string[] slots or interfaces, all of which the family must have
---@field run fun(specimen: Specimen)

---@class Verdict
---@field subject string
---@field check string
---@field outcome "passed"|"failed"|"skipped"
---@field reason string

local conformance = {}

---@type Check[]
local CHECKS = {}
for _, topic in ipairs({ "learning", "prediction", "partition", "parts" }) do
  for _, check in ipairs(require("polya.conformance." .. topic)) do table.insert(CHECKS, check) end
end
table.insert(CHECKS, metrics.between_posteriors)

---@param family table
---@param check Check
---@return boolean
local function applies(family, check)
  local has = {}
  for _, interface in ipairs(family.interfaces) do has[interface] = true end
  for _, need in ipairs(check.needs) do
    if not (family.slots[need] or has[need]) then return false end
  end
  return true
end

---Every check starts from the same seed, so that none depends on which others ran.
---@param verdicts Verdict[]
---@param subject string
---@param check string
---@param body fun()
---@return boolean passed
local function judge(verdicts, subject, check, body)
  core.seed(core.seed())
  local passed, problem = pcall(body)
  if not passed and tostring(problem):find("interrupted!?$") then error(problem, 0) end
  local skipped = type(problem) == "table" and problem.skipped
  table.insert(verdicts, {
    subject = subject, check = check,
    outcome = passed and "passed" or skipped and "skipped" or "failed",
    reason = skipped or passed and "" or tostring(problem):gsub("^[^\n]-%.lua:%d+: ", "") or "",
  })
  return passed
end

---@param declared table a family, function or metric
local function check_help(declared)
  expect.that(declared.summary, "there is no summary")
  for _, param in ipairs(declared.params or {}) do
    expect.that((param.help or "") ~= "", "the parameter %s has no line of help", param.name)
  end
  expect.that(declared.example, "there is no example")
  local problem = examples.watch(declared.example).problem
  expect.that(not problem, "the example fails: %s", problem)
end

---@param verdicts Verdict[]
---@param plugin table
---@param family table
local function check_family(verdicts, plugin, family)
  if not family.hidden then
    judge(verdicts, family.name, "help", function() check_help(family) end)
  end
  local specimen
  judge(verdicts, family.name, "model", function() specimen = specimens.of(plugin, family) end)
  if not specimen then return end
  table.remove(verdicts) -- only a failure to find a model is news
  for _, check in ipairs(CHECKS) do
    if applies(family, check) then
      judge(verdicts, family.name, check.name, function() check.run(specimen) end)
    end
  end
end

---@param verdicts Verdict[]
---@param plugin table
local function check_plugin(verdicts, plugin)
  for _, family in ipairs(plugin.families) do check_family(verdicts, plugin, family) end
  for _, declared in ipairs(plugin.functions) do
    if not declared.name:find("^core%.") then
      judge(verdicts, declared.name, "help", function() check_help(declared) end)
    end
  end
  for _, metric in ipairs(plugin.metrics) do
    local subject = ('metric "%s"'):format(metric.name)
    if judge(verdicts, subject, "help", function() check_help(metric) end) then
      judge(verdicts, subject, "axioms", function() metrics.check_declared(metric) end)
    end
  end
end

---@param name string of a plugin, or else of a family
---@return Verdict[]
function conformance.run(name)
  local verdicts, names, plugins = {}, {}, core.plugins()
  for i = #plugins, 1, -1 do -- a family in Lua may have been defined anew
    local plugin = plugins[i]
    if plugin.name == name and (plugin.path or plugin.families[1] or plugin.metrics[1]) then
      check_plugin(verdicts, plugin)
      return verdicts
    end
  end
  for _, plugin in ipairs(plugins) do
    if plugin.path or plugin.families[1] then table.insert(names, plugin.name) end
    for _, family in ipairs(plugin.families) do
      if family.name == name then
        check_family(verdicts, plugin, family)
        return verdicts
      end
    end
  end
  error(core.unknown("plugin", name, names) .. " (--plugin FILE loads one of your own)", 0)
end

return conformance
