-- usage: polya tests/bench/run.lua JOB_FILE...
--
-- A job file returns a list of jobs. `setup` returns the function to time, and the time is the
-- median of at least three runs. A job's target is one of
--   ratio    times the speed of `peer`, whose job of the same name (or `peer_job`) is in peers/
--   seconds  at most
--   rate     at least, with `per_second`: the function returns the amount of work that it did
-- With `repeats`, the function does the job that many times. With `baseline`, a second setup of
-- our own takes the peer's place.
-- A peer in R is run as `Rscript FILE JOB`, and its last line has the seconds and the value.
package.path = "tests/?.lua;" .. package.path
local check = require "check"
local clock = require("polya.core").clock
local only = os.getenv("ONLY") or ""

local function time_ours(setup)
  seed(1)
  local run, runs, total = setup(), {}, 0
  while #runs < 3 or (total < 1 and #runs < 1000) do
    local start = clock()
    local value = run()
    table.insert(runs, { seconds = clock() - start, value = value })
    total = total + runs[#runs].seconds
  end
  table.sort(runs, function(a, b) return a.seconds < b.seconds end)
  local median = runs[(#runs + 1) // 2]
  return median.seconds, median.value
end

local function peer_command(job_file)
  local stem = job_file:gsub("/jobs/", "/peers/"):gsub("%.lua$", "")
  local python <close> = io.open(stem .. ".py")
  if python then
    local interpreter = check.quote(os.getenv("PEER_PYTHON") or "python3")
    return ("%s -B tests/bench/time_peer.py %s.py"):format(interpreter, stem)
  end
  return ("%s %s.R"):format(check.quote(os.getenv("PEER_RSCRIPT") or "Rscript"), stem)
end

local function time_peer(job, job_file)
  if job.baseline then return time_ours(job.baseline) end
  local output, code = check.shell(peer_command(job_file) .. " " .. (job.peer_job or job.name))
  local seconds, value = output:match("(%S+)%s+(%S+)%s*$")
  if code == 0 and tonumber(seconds) then return tonumber(seconds), tonumber(value) end
  io.stderr:write(("%s could not run: %s\n"):format(job.peer, output:match("([^\n]*)\n?$")))
end

local function shown(job, seconds, amount)
  if job.per_second then return ("%.3g/s"):format(amount / seconds) end
  if seconds < 1e-3 then return ("%.3g us"):format(seconds * 1e6) end
  return seconds < 1 and ("%.3g ms"):format(seconds * 1e3) or ("%.3g s"):format(seconds)
end

-- The target in words, and whether it is met: nil if that is unknown.
local function judge(job, seconds, value, ratio)
  if job.ratio then return ("%.3g x"):format(job.ratio), ratio and ratio >= job.ratio end
  if job.rate then return ("%.3g/s"):format(job.rate), value / seconds >= job.rate end
  if job.seconds then return shown({}, job.seconds), seconds <= job.seconds end
  return "", true
end

local ROW = "%-28s %10s  %-14s %10s %9s %10s  %-7s %s"

local function report(job, job_file)
  local seconds, value = time_ours(job.setup)
  seconds = seconds / (job.repeats or 1)
  local peer_seconds, peer_value, ratio
  if job.peer then peer_seconds, peer_value = time_peer(job, job_file) end
  if peer_seconds then
    ratio = peer_seconds / seconds * (job.per_second and value / peer_value or 1)
  end
  local target, met = judge(job, seconds, value, ratio)
  local values = ""
  if not job.per_second and type(value) == "number" then
    values = ("%.7g"):format(value) .. (peer_value and (" (peer %.7g)"):format(peer_value) or "")
  end
  print(ROW:format(job.name, shown(job, seconds, value), job.peer or "",
    peer_seconds and shown(job, peer_seconds, peer_value) or "",
    ratio and ("%.4g x"):format(ratio) or "", target,
    met == nil and "unknown" or met and "ok" or "MISSED", values))
  io.stdout:flush()
end

print(ROW:format("job", "polya", "peer", "", "ratio", "target", "", "value"))
for _, job_file in ipairs(arg) do
  for _, job in ipairs(dofile(job_file)) do
    if job_file:find(only, 1, true) or job.name:find(only, 1, true) then
      report(job, job_file)
      collectgarbage()
    end
  end
end
if check.folder then check.shell("rm -rf " .. check.quote(check.folder)) end
