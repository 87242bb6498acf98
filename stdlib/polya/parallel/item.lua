-- Runs one item of a map, in the same way in every process.
local code = require "polya.parallel.code"
local core = require "polya.core"
local write = require "polya.store.writer"

local item = { running = false }

---@class parallel.Job
---@field items any
---@field f function
---@field key integer from which each item's seed comes
---@field pending integer[] the indices that have no result yet
---@field checkpointed boolean

local HEAD = "<I8B"

---@param _ store.Writer
---@param value any
local function refuse_code(_, value)
  local kind = type(value) == "table" and "table with a metatable" or type(value)
  error(("its result holds a %s, which a checkpoint cannot keep"):format(kind), 0)
end

---@param job parallel.Job
---@param index integer
---@return string
local function compute(job, index)
  local result = job.f(type(job.items) == "number" and index or job.items[index], index)
  return job.checkpointed and write(result, refuse_code) or code.encode(result, {})
end

---The record of an item: its index, whether it succeeded, and its result or its error.
---@param job parallel.Job
---@param index integer
---@return string
function item.run(job, index)
  local was_running = item.running
  local _ <close> = setmetatable({}, { __close = function() item.running = was_running end })
  item.running = true
  math.randomseed(core.set_seed(core.stream_seed(job.key, index)))
  local ran, outcome = core.call_frozen(compute, job, index)
  return HEAD:pack(index, ran and 1 or 0) .. tostring(outcome)
end

---@param record string
---@return integer index, boolean succeeded, string outcome
function item.open(record)
  local index, succeeded, position = HEAD:unpack(record)
  return index, succeeded == 1, record:sub(position)
end

return item
