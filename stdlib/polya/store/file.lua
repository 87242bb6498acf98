-- Saved files. They hold no code: a function is only a name, which `restore` must be given again.
local core = require "polya.core"
local envelope = require "polya.store.envelope"
local read = require "polya.store.reader"
local write = require "polya.store.writer"

local file = {}

---@param caller string
---@param path any
local function check_path(caller, path)
  if type(path) ~= "string" or path:find("\0") then
    core.raise(("%s: path must be a string, but is %s"):format(caller, tostring(path)))
  end
end

---An error of ours or of a binding, without the line that it was placed at.
---@param message any
---@return string
local function cause(message)
  return (tostring(message):gsub("^.-:%d+: ", ""))
end

---@param names string[]
---@return string
local function as_argument(names)
  local fields = {}
  for i, name in ipairs(names) do fields[i] = name .. " = ..." end
  return "{" .. table.concat(fields, ", ") .. "}"
end

---@param value any
---@return string bytes, string[] names of its functions
local function encode(value)
  local names, uses = {}, {}
  local bytes = write(value, function(writer, other, name)
    if type(other) ~= "function" then
      local kind = type(other) == "table" and "table with a metatable" or type(other)
      error(("a %s cannot be saved"):format(kind), 0)
    end
    uses[name] = (uses[name] or 0) + 1
    table.insert(names, uses[name] == 1 and name or ("%s_%d"):format(name, uses[name]))
    writer:put(string.pack("<c1s8", "X", names[#names]))
    writer:remember(other)
  end)
  return bytes, names
end

---@param value any
---@param path string
function file.save(value, path)
  check_path("save", path)
  local ran, bytes, names = pcall(encode, value)
  if not ran then core.raise("save: " .. cause(bytes)) end
  core.write_strings(path, envelope.header(bytes), bytes)
  if #names > 0 then
    io.stderr:write(("save: a Lua function cannot be saved, so %s must be given it again: "
      .. "restore(path, %s)\n"):format(path, as_argument(names)))
  end
end

---@param path string
---@return string
local function read_payload(path)
  local handle <close>, problem = io.open(path, "rb")
  if not handle then error(problem and problem:sub(#path + 3), 0) end
  local payload, fault = envelope.read(handle)
  if not payload then error(fault, 0) end
  if handle:read(0) then
    error("it has more than one record; a checkpoint is not for restore", 0)
  end
  return payload
end

---@param path string
---@param functions table<string, function>
---@return any
local function decode(path, functions)
  return read(read_payload(path), {
    X = function(reader)
      local name = reader:string()
      if type(functions[name]) ~= "function" then
        error(("it held a Lua function, which could not be saved; pass it again: restore(path, %s)")
          :format(as_argument { name }), 0)
      end
      return reader:remember(functions[name])
    end,
  })
end

---@param path string
---@param functions? table<string, function>
---@return any
function file.restore(path, functions)
  check_path("restore", path)
  if functions ~= nil and type(functions) ~= "table" then
    core.raise("restore: functions must be a table of them by name, as in {mean = f}")
  end
  local ran, value = pcall(decode, path, functions or {})
  if not ran then core.raise(("restore: cannot read %s: %s"):format(path, cause(value))) end
  return value
end

return file
