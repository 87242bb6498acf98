-- The studies, saving, the jobs from the command line, and maps over workers and ranks.
local check = require "check"
local core = require "polya.core"

local function merging_of(labels)
  return function()
    local data, a, b = labels(), dp { alpha = 10 }, ngg { alpha = 10, sigma = 0.5 }
    return function() return merging(a, b, data):rate() end
  end
end

local function ids() return py { alpha = 10, sigma = 0.5 }:sample(1e6) end

local function words()
  local list = {}
  for i, id in ipairs(ids()) do list[i] = ("word%d"):format(id) end
  return list
end

local function command(words_of_it)
  return function()
    return function()
      local output, code = check.shell(words_of_it)
      assert(code == 0, output)
    end
  end
end

local function job(arguments)
  return command(("%s --run %s --out %s"):format(check.program, arguments, check.scratch "out"))
end

-- The items are a fixed amount of work, about 10 ms; the time is that of the map alone.
local MAP = [[
  local function work(steps) local sum = 0 for i = 1, steps do sum = sum + i % 7 end return sum end
  local clock = require("polya.core").clock
  local items, steps = tonumber(arg[1]), tonumber(arg[2])
  local start = clock()
  parallel.map(items, function() return work(steps) end)
  print(items / (clock() - start))]]

local function steps_in_10_ms()
  local start, sum = os.clock(), 0
  for i = 1, 2e7 do sum = sum + i % 7 end
  return math.floor(2e7 * 0.01 / (os.clock() - start))
end

local STEPS = steps_in_10_ms()

-- Start-up is left out, so the job scales its count of items to the time that it is charged.
local function map(launcher, items, steps)
  local line = ("%s %s %d %d"):format(launcher, check.scratch("map.lua", MAP), items, steps)
  return function()
    return function()
      local start = core.clock()
      local output = check.shell(line)
      return assert(tonumber(output), output) * (core.clock() - start)
    end
  end
end

local ONE, TWO = check.program .. " --threads 1", check.program .. " --threads 2"
local RANKS = ("unshare --map-root-user --net sh -c %s polya"):format(check.quote(
  'ip link set lo up && UCX_TLS=self,sm exec mpirun -n 2 ' .. check.program .. ' "$@"'))

local jobs = {
  { name = "merging_million_ids", setup = merging_of(ids), seconds = 0.3 },
  { name = "merging_million_words", setup = merging_of(words), seconds = 0.3 },
  { name = "compare_priors_job",
    setup = job("compare-priors --spectrum " .. check.quote(polya.data "naegleria-aerobic.csv")) },
  { name = "merging_paper_job", setup = job "merging-paper", seconds = 10 },
  { name = "save_restore_80_MB", setup = function()
    local x, path = array.linspace(0, 1, 1e7), check.scratch "array.polya"
    return function()
      save(x, path)
      return #restore(path)
    end
  end },
  { name = "map_two_workers", per_second = true, setup = map(TWO, 200, STEPS),
    peer = "one worker", baseline = map(ONE, 200, STEPS), ratio = 1.8 },
  { name = "map_overhead", per_second = true, setup = map(TWO, 1e5, 0), rate = 5000 },
}

if io.open(check.build .. "/lib/polya/on-demand/mpi.so") then
  table.insert(jobs, { name = "map_two_ranks", per_second = true, setup = map(RANKS, 200, STEPS),
    peer = "one worker", baseline = map(ONE, 200, STEPS), ratio = 1.8 })
  table.insert(jobs,
    { name = "map_overhead_ranks", per_second = true, setup = map(RANKS, 1e5, 0), rate = 5000 })
end

return jobs
