-- Every plugin that comes with polya, and every metric of the core, passes check-plugin.
local check = require "check"
local conformance = require "polya.conformance"
local core = require "polya.core"

local function run(plugin)
  local passed = {}
  for _, verdict in ipairs(conformance.run(plugin.name)) do
    local what = ("%s, %s: %s"):format(verdict.subject, verdict.check, verdict.reason)
    check.equal(verdict.outcome ~= "failed", true, what)
    if verdict.outcome == "passed" then passed[verdict.subject .. " " .. verdict.check] = true end
  end
  return passed
end

for _, plugin in ipairs(core.plugins()) do
  if (plugin.path or ""):find(core.home, 1, true) or not plugin.path and plugin.metrics[1] then
    check.test(plugin.name .. " conforms", function()
      local passed = run(plugin)
      for _, family in ipairs(plugin.families) do
        -- One that users hold can be saved; a step inside a fit cannot.
        local is_internal = family.hidden and not family.slots.write
        local is_checked = is_internal or passed[family.name .. " saving"]
        check.equal(is_checked, true, "whether an example builds a model of " .. family.name)
      end
    end)
  end
end
