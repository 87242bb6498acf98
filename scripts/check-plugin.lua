-- Checks that a plugin's families and metrics agree with themselves.
local conformance = require "polya.conformance"
local job = require "polya.job"

---@param path string
local function load_file(path)
  if not path:find("%.lua$") then return polya.load_plugin(path) end
  local chunk, problem = loadfile(path)
  if not chunk then return job.fail(tostring(problem)) end
  local ran, failure = pcall(chunk)
  if not ran then job.fail("in " .. path .. ",\n" .. tostring(failure)) end
end

---One line for each family or metric, and one for each check that it did not pass.
---@param report Report
---@param verdicts Verdict[]
local function show(report, verdicts)
  local passed, others = {}, {}
  for i, verdict in ipairs(verdicts) do
    if verdict.outcome == "passed" then
      table.insert(passed, verdict.check)
    else
      local label = verdict.outcome == "failed" and "FAILED" or "skipped"
      local line = ("%s %s %s: %s"):format(verdict.subject, label, verdict.check, verdict.reason)
      table.insert(others, line)
    end
    if not verdicts[i + 1] or verdicts[i + 1].subject ~= verdict.subject then
      if passed[1] then report:text(verdict.subject .. " passed " .. table.concat(passed, ", ")) end
      for _, line in ipairs(others) do report:text(line) end
      passed, others = {}, {}
    end
  end
end

local counts = { passed = 0, failed = 0, skipped = 0 }

job.run({
  name = "check-plugin",
  summary = "Checks that a plugin's families and metrics agree with themselves.",
  details = "Models and data come from the examples in its help. Exits with 1 if a check fails.",
  example = "polya --run check-plugin mine --plugin mine/mine.so",
  arguments = { { "name", help = "of a plugin, or of one family" } },
  options = {
    { "plugin", value = "FILE", help = "first load this plugin, or run this Lua file of families" },
  },
}, arg, function(options, report)
  if options.plugin then load_file(options.plugin) end
  local verdicts = conformance.run(options.name)
  if #verdicts == 0 then job.fail(options.name .. " declares no family, function or metric") end
  for _, verdict in ipairs(verdicts) do counts[verdict.outcome] = counts[verdict.outcome] + 1 end
  show(report, verdicts)
  local checks = frame.from_rows(verdicts, { "subject", "check", "outcome", "reason" })
  report:table("checks", checks, { show = false })
  local total = "%d passed, %d failed, %d skipped."
  report:finding(total:format(counts.passed, counts.failed, counts.skipped))
end)
if counts.failed > 0 then os.exit(false, true) end
