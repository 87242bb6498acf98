local check = require "check"
local core = require "polya.core"

local function on_workers(count, f, ...)
  local threads = core.threads()
  local _ <close> = setmetatable({}, { __close = function() core.threads(threads) end })
  core.threads(count)
  return f(...)
end

check.test("results and later draws do not depend on the number of workers", function()
  local posterior = py { alpha = 2, sigma = 0.5 }:update { 1, 1, 2 }
  local function study()
    seed(3)
    local results = parallel.map(40, function(size)
      return tally(posterior:sample(10 * size)).k + math.random()
    end)
    return array(results), law.normal(0, 1):sample(1)[1] + math.random()
  end
  local alone, after = on_workers(1, study)
  for _, workers in ipairs { 2, 5 } do
    local shared, later = on_workers(workers, study)
    check.equal(shared, alone)
    check.equal(later, after)
  end
end)

check.test("each item and each map has its own stream", function()
  local function draw() return law.uniform(0, 1):sample(1)[1] end
  local draws = parallel.map(50, draw)
  table.move(parallel.map(50, draw), 1, 50, 51, draws)
  check.equal(tally(draws).k, 100)
end)

check.test("models, frames, functions and nil come back", function()
  local results = parallel.map({ "a", "b" }, function(label, index)
    return { dp { alpha = index }:update(label), frame { { "x", { index } } }, function()
      return label
    end }
  end)
  check.equal(results[2][1], dp { alpha = 2 }:update "b")
  check.equal(results[2][2].x[1], 2)
  check.equal(results[2][3](), "b")
  check.equal(parallel.map(3, function(i) return i ~= 2 and i or nil end)[3], 3)
  check.equal(#parallel.map({}, error), 0)
end)

check.test("a map may run inside an item", function()
  local sums = parallel.map(3, function(i)
    return array(parallel.map(4, function(j) return i * j end)):sum()
  end)
  check.equal(array(sums), array { 10, 20, 30 })
end)

check.test("captured models are read-only, and copies are not", function()
  local m = dp { alpha = 1 }
  check.fails("read-only", parallel.map, 2, function(i) m:observe(i) end)
  check.equal(parallel.map(2, function(i) return m:update(i):observe(i).n end)[2], 2)
  check.equal(m:observe(1).n, 1)
end)

local function children()
  local file <close> = assert(io.open("/proc/thread-self/children"))
  return file:read("a")
end

check.test("an error names the item, and leaves no worker", function()
  check.fails("item 2 (-1) failed: ", parallel.map, { 1, -1, 1 }, function(alpha)
    return dp { alpha = alpha }
  end)
  check.equal(children(), "")
  check.fails("holes or names", parallel.map, { a = 1 }, print)
  check.fails("f must be a function", parallel.map, 1, 2)
end)

check.test("a worker that dies is reported", function()
  check.fails("item 3 failed: its worker died of signal 9", parallel.map, 4, function(i)
    if i == 3 then os.execute("kill -9 $PPID") end
  end)
  check.equal(children(), "")
end)

check.test("Ctrl-C ends the workers too", function()
  local pids = check.scratch("pids", "")
  local script = check.scratch("interrupted.lua", ([[
    local leader = io.open("/proc/self/stat"):read("n")
    parallel.map(2, function(i)
      io.open(%q, "a"):write(io.open("/proc/self/stat"):read("n"), " "):close()
      if i == 2 then os.execute("kill -INT " .. leader) end
      while true do end
    end)]]):format(pids))
  local output, code = check.shell(check.program .. " --threads 2 " .. script)
  check.contains(output, "interrupted")
  assert(code ~= 0 and #check.read(pids) > 0)
  for pid in check.read(pids):gmatch("%d+") do
    check.equal(io.open("/proc/" .. pid .. "/stat"), nil)
  end
end)

local STUDY = [[
  local path, log, fatal, size = table.unpack(arg)
  local data = array.linspace(0, 1, tonumber(size))
  local leader = io.open("/proc/self/stat"):read("n")
  os.getenv = function(name) return ({ FATAL = tonumber(fatal), LEADER = leader })[name] end
  local results = parallel.map(6, function(i)
    if i == os.getenv "FATAL" then
      while #io.open(path):read("a") < 300 do end
      os.execute("kill -9 " .. os.getenv "LEADER")
      while true do end
    end
    io.open(log, "a"):write(i):close()
    return data:sum() + law.normal(0, 1):sample(1)[1]
  end, { checkpoint = path })
  print(("%a"):format(array(results):sum()))]]

local function run_study(name, seed_option, fatal, size)
  return check.shell(("%s --threads 1 %s %s %s %s %d %d"):format(check.program, seed_option,
    check.scratch("study.lua", STUDY), check.scratch(name), check.scratch(name .. ".log"), fatal,
      size))
end

check.test("a killed study resumes, past a torn record, without redoing items", function()
  local whole = run_study("whole", "--seed 5", 0, 10)
  check.equal(select(2, run_study("killed", "--seed 5", 5, 10)), 137)
  check.scratch("killed", check.read(check.scratch("killed")):sub(1, -4))
  check.equal(run_study("killed", "--seed 5", 0, 10), whole)
  check.equal(check.read(check.scratch("killed.log")), "1234456")
  check.equal(run_study("killed", "", 0, 10), whole)
  check.equal(check.read(check.scratch("killed.log")), "1234456")
end)

check.test("a checkpoint of another study is refused and kept", function()
  run_study("other", "--seed 5", 0, 10)
  local path = check.scratch("other")
  local before = check.read(path)
  check.contains(run_study("other", "--seed 6", 0, 10), "another seed")
  check.contains(run_study("other", "--seed 5", 0, 11), "other code, models or data")
  check.fails("other items", parallel.map, 7, print, { checkpoint = path })
  check.equal(check.read(path), before)
  check.fails("not written by polya", parallel.map, 1, print,
    { checkpoint = check.scratch("notes", "mine") })
end)
