-- Two ranks against one process. It needs mpirun, so CI runs it: make test-mpi.
local check = require "check"

-- MPICH's launcher listens on every interface, so it gets a network that has only loopback.
local function launch(ranks, script, ...)
  local command = ("ip link set lo up && UCX_TLS=self,sm exec mpirun -n %d %s --seed 4 %s %s")
    :format(ranks, check.program, check.scratch("study.lua", script), table.concat({ ... }, " "))
  return check.shell("timeout 100 unshare --map-root-user --net sh -c " .. check.quote(command))
end

local STUDY = [[
  words = py{alpha = 3, sigma = 0.5}:sample(500)
  local Scaler = {}
  Scaler.__index = Scaler
  function Scaler:apply(x) return self.by * x end
  local scaler, calls = setmetatable({by = 2}, Scaler), 0
  local function count() calls = calls + 1 end
  local posterior = ngg{alpha = 3, sigma = 0.5}:update(words)
  for round = 1, 2 do
    local results = parallel.map(array.linspace(0.1, 0.9, 300), function(sigma)
      count()
      local m = py{alpha = round, sigma = sigma}:update(words)
      return scaler:apply(m:log_evidence()) + tally(posterior:sample(50)).k + math.random()
    end)
    print(("%a"):format(array(results):sum()), calls, math.random(1000))
  end
  io.open(arg[1], "a"):write("once"):close()]]

check.test("two and three ranks give the output and the files of one process", function()
  local alone = check.shell(("%s --seed 4 --threads 1 %s /dev/null")
    :format(check.program, check.scratch("study.lua", STUDY)))
  check.contains(alone, "-0x1.")
  for ranks = 2, 3 do
    local path = check.scratch("written by " .. ranks)
    local output, code = launch(ranks, STUDY, check.quote(path))
    check.equal(output, alone)
    check.equal(code, 0)
    check.equal(check.read(path), "once")
  end
end)

check.test("both ranks compute, and neither forks", function()
  check.equal(launch(2, [[
    local function pid() return io.open("/proc/self/stat"):read("n") end
    local pids = tally(parallel.map(20, function() os.execute("sleep 0.05") return pid() end))
    print(pids.k, pids:values()[1] == pid() or pids:values()[2] == pid())]]), "2\ttrue\n")
end)

check.test("an error names the item, and the ranks go on to the next map", function()
  local output = launch(2, [[
    print(pcall(parallel.map, 50, function(i) assert(i ~= 17, "no luck") end))
    print(#parallel.map(5, function(i) return i end))]])
  check.contains(output, "item 17 failed")
  check.contains(output, "no luck\n5\n")
end)

check.test("a rank that ends in a map ends the study", function()
  local output, code = launch(2, "parallel.map(8, function() os.exit(0) end)")
  check.contains(output, "in the middle of parallel.map")
  assert(code ~= 0 and code ~= 124, code)
end)

check.test("a family that the script defines reaches the other ranks", function()
  check.equal(launch(2, [[
    polya.family{
      name = "coin", summary = "A test.", params = {{name = "weight", help = "any", above = 0}},
      init = function() return {n = 0} end,
      observe = function(_, seen, x) seen.n = seen.n + #x end,
      log_evidence = function(p, seen) return -p.weight * seen.n end,
    }
    local models = parallel.map(6, function(i)
      os.execute("sleep 0.05")
      return coin{weight = i}:update{0, 1}
    end)
    for _, m in ipairs(models) do io.write(("%d "):format(m:log_evidence())) end]]),
    "-2 -4 -6 -8 -10 -12 ")
end)
