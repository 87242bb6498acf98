-- parallel.map: hands the items to workers, ranks or this process, and gathers their records.
local code = require "polya.parallel.code"
local core = require "polya.core"
local item = require "polya.parallel.item"

local MOST_ITEMS = 100000000

---@param format string
---@param ... any
local function refuse(format, ...)
  core.raise("parallel.map: " .. format:format(...))
end

---@param cleanup function
---@return table
local function finally(cleanup)
  return setmetatable({}, { __close = cleanup })
end

---@param items any
---@return integer
local function count_items(items)
  local count = type(items) == "number" and math.tointeger(items)
  if type(items) == "table" or core.type(items) ~= type(items) then count = #items end
  if not count or count < 0 or count > MOST_ITEMS then
    refuse("items must be a list or a count, of at most %d, but are %s", MOST_ITEMS,
      tostring(items))
  end
  if type(items) == "table" and not getmetatable(items) then
    for key in pairs(items) do
      if math.type(key) ~= "integer" or key < 1 or key > count then
        refuse("items must be a list without holes or names, but have the key %s", tostring(key))
      end
    end
  end
  return count --[[@as integer]]
end

---@param job parallel.Job
---@param index integer
---@param cause string
local function fail(job, index, cause)
  local value = type(job.items) ~= "number" and job.items[index]
  local plain = value and (type(value) ~= "table" or getmetatable(value))
  local shown = plain and (" (%s)"):format(tostring(value):match("[^\n]*"):sub(1, 80)) or ""
  refuse("item %d%s failed: %s", index, shown, cause)
end

---A runner returns a function that gives the next record, and what to do at the end.
---@alias parallel.Records fun(): string?

---@param job parallel.Job
---@return parallel.Records, function?
local function run_here(job)
  local position = 0
  return function()
    position = position + 1
    return job.pending[position] and item.run(job, job.pending[position])
  end
end

---A worker never returns into the script, whatever happens.
---@param job parallel.Job
---@param crew any
local function work(job, crew)
  local ran = pcall(function()
    for position in function() return crew:take() end do
      crew:give(item.run(job, job.pending[position]))
    end
  end)
  if ran then crew:leave() end
  os.exit(false)
end

---@param job parallel.Job
---@param workers integer
---@return parallel.Records, function?
local function run_on_workers(job, workers)
  local crew = core.fork_crew(math.min(workers, #job.pending), #job.pending)
  if crew.is_worker then work(job, crew) end
  return function()
    local record = crew:collect()
    if type(record) == "table" then fail(job, job.pending[record.lost], record.cause) end
    return record --[[@as string?]]
  end, function() crew:dismiss() end
end

---@param job parallel.Job
---@param workers integer
---@return parallel.Records, function?
local function start(job, workers)
  if item.running then return run_here(job) end
  if core.mpi then return require("polya.parallel.ranks").lead(job) end
  return run_on_workers(job, workers)
end

---Inside, everything runs on one thread, and the script's own random stream is set aside.
---@param job parallel.Job
---@param results any[]
---@param checkpoint? parallel.Checkpoint
local function gather(job, results, checkpoint)
  local threads, generator = core.threads(), core.generator_state()
  local _ <close> = finally(function()
    core.threads(threads)
    core.generator_state(generator)
  end)
  core.threads(1)
  local records, stop = start(job, threads)
  local _ <close> = stop and finally(stop)
  core.progress(0, #job.pending)
  for done = 1, #job.pending do
    local record = records() --[[@as string]]
    local index, succeeded, outcome = item.open(record)
    if not succeeded then fail(job, index, outcome) end
    if checkpoint then checkpoint:add(record) end
    results[index] = code.decode(outcome, _G)
    core.progress(done, #job.pending)
  end
end

---@param f any
---@param options any
---@return ParallelOptions
local function check_arguments(f, options)
  if type(f) ~= "function" and not (getmetatable(f) or {}).__call then
    refuse("f must be a function, but is %s", tostring(f))
  end
  options = core.check_options(options, { "checkpoint", "id" }, "parallel.map")
  for _, name in ipairs { "checkpoint", "id" } do
    if options[name] ~= nil and type(options[name]) ~= "string" then
      refuse("%s must be a string, but is %s", name, tostring(options[name]))
    end
  end
  return options
end

---@param items any
---@param f function
---@param options? ParallelOptions
---@return any[]
return function(items, f, options)
  local count = count_items(items)
  options = check_arguments(f, options)
  code.refresh()
  local key, path, results, finished = core.draw_seed(), options.checkpoint, {}, {}
  local job = { items = items, f = f, key = key, pending = {}, checkpointed = path ~= nil }
  local checkpoint <close> = path and require("polya.parallel.checkpoint")(path, job, options.id,
    function(index, result) results[index], finished[index] = result, true end)
  for index = 1, count do
    if not finished[index] then table.insert(job.pending, index) end
  end
  if #job.pending > 0 then gather(job, results, checkpoint) end
  math.randomseed(key) -- its state cannot be set aside, and must not depend on where items ran
  return results
end
