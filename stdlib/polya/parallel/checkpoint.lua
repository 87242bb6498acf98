-- A file of finished items: a record that identifies the study, and then one for each item.
local code = require "polya.parallel.code"
local core = require "polya.core"
local envelope = require "polya.store.envelope"
local item = require "polya.parallel.item"
local read = require "polya.store.reader"
local write = require "polya.store.writer"

---@class parallel.Checkpoint
---@field path string
---@field file? file*
local Checkpoint = {}
Checkpoint.__index = Checkpoint

---@param path string
---@param problem any
local function refuse(path, problem)
  core.raise(("parallel.map: cannot use the checkpoint %s: %s"):format(path, problem))
end

---@param path string
---@param job parallel.Job
---@param id? string
---@return table
local function identify(path, job, id)
  local style = { globals = true, strip = true }
  local ran, study = pcall(code.encode, id or job.f, style)
  if not ran then
    refuse(path, study .. ', so the study has no fingerprint; name it with {id = "..."}')
  end
  local items = code.encode(job.items, style)
  return { study = core.checksum(study), items = core.checksum(items), key = job.key }
end

---A script that sets no seed gets another on each run, so it goes on with the checkpoint's.
---@param path string
---@param stored any
---@param current table
local function check_identity(path, stored, current)
  local difference = type(stored) ~= "table" and "it is not a checkpoint"
    or stored.items ~= current.items and "it is from a study with other items"
    or stored.study ~= current.study and "it is from a study with other code, models or data"
    or core.seed_was_set and stored.key ~= current.key and "it is from a study with another seed"
  if difference then refuse(path, difference .. "; remove it, or choose another path") end
end

---Fills in the results that the file has. A record torn by a kill, and any after it, are dropped.
---@param file file*
---@param path string
---@param current table
---@param keep fun(index: integer, result: any)
---@return integer key, string? intact the file's whole records, if more follows them
local function resume(file, path, current, keep)
  local header, problem = envelope.read(file)
  if not header then refuse(path, problem) end
  local stored = read(header --[[@as string]], {})
  check_identity(path, stored, current)
  local length = file:seek()
  for record in envelope.read, file do
    local index, _, bytes = item.open(record)
    keep(index, read(bytes, {}))
    length = file:seek()
  end
  if file:seek("end") == length then return stored.key end
  file:seek("set")
  return stored.key, file:read(length)
end

---@param record string
function Checkpoint:add(record)
  local written, problem = self.file:write(envelope.seal(record))
  if not written then refuse(self.path, problem) end
end

function Checkpoint:__close()
  self.file:close()
end

---Starts the file or resumes from it, and sets the job's key to that of the file.
---@param path string
---@param job parallel.Job
---@param id? string
---@param keep fun(index: integer, result: any)
---@return parallel.Checkpoint
return function(path, job, id, keep)
  local current = identify(path, job, id)
  local contents
  local existing <close> = io.open(path, "rb")
  if existing and existing:seek("end") > 0 then
    existing:seek("set")
    job.key, contents = resume(existing, path, current, keep)
  else
    contents = envelope.seal(write(current, error))
  end
  if contents then core.write_file(path, contents) end
  local file, problem = io.open(path, "ab")
  if not file then refuse(path, problem) else file:setvbuf("no") end
  return setmetatable({ path = path, file = file }, Checkpoint)
end
