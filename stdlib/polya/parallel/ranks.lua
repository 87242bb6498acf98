-- parallel.map under MPI. Rank 0 alone runs the script, so its output and files appear once; each
-- map sends the others its function, with everything that the function uses.
local code = require "polya.parallel.code"
local core = require "polya.core"
local item = require "polya.parallel.item"

local ranks = {}

local LETTER = "<s8s8"

---@param bytes string
---@return any
local function open_copy(bytes)
  return code.decode(bytes, setmetatable({}, { __index = _G }))
end

local repeated = 0

---Defines the families that rank 0's script has defined since the last map.
---@param bytes string
local function catch_up(bytes)
  local definitions = open_copy(bytes)
  for i = repeated + 1, #definitions do require("polya")[definitions[i][1]](definitions[i][2]) end
  repeated = #definitions
  code.refresh()
end

local function serve()
  core.threads(1)
  for letter in function() return core.mpi.await() end do
    local definitions, bytes = LETTER:unpack(letter)
    catch_up(definitions)
    local job = open_copy(bytes)
    for position in function() return core.mpi.take() end do
      core.mpi.give(item.run(job, job.pending[position]))
    end
  end
  os.exit(true, true)
end

function ranks.join()
  local path = core.home .. "/lib/polya/on-demand/mpi.so"
  local plugin <close> = io.open(path)
  if not plugin then
    error("this polya was built without MPI; install libmpich-dev and build it again", 0)
  end
  core.load_plugin(path)
  if core.mpi.start() > 0 then serve() end
end

---Rank 0 works on a copy too, so that the script's own tables stay as they were.
---@param job parallel.Job
---@return parallel.Records, function
function ranks.lead(job)
  local ran, bytes = pcall(code.encode, job, { globals = true })
  if not ran then core.raise("parallel.map: f or the items cannot go to other ranks: " .. bytes) end
  local copy = open_copy(bytes)
  local definitions = { table.unpack(core.definitions) } -- the list itself would go by name
  core.mpi.announce(LETTER:pack(code.encode(definitions, { globals = true }), bytes), #job.pending)
  return function()
    local record = core.mpi.collect(false)
    if record then return record end
    local position = core.mpi.take()
    return position and item.run(copy, job.pending[position]) or core.mpi.collect(true)
  end, function() core.mpi.close() end
end

return ranks
