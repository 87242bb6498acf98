-- Values with their functions, for another process of the same run. Never used on files.
local read = require "polya.store.reader"
local write = require "polya.store.writer"

local code = {}

local STANDARD = { "coroutine", "debug", "io", "math", "os", "package", "string", "table", "utf8" }

---@param module table
---@return string[]
local function sorted_names(module)
  local names = {}
  for name in next, module do
    if type(name) == "string" then table.insert(names, name) end
  end
  table.sort(names)
  return names
end

---@param value any
---@return boolean
local function is_c_function(value)
  return type(value) == "function" and debug.getinfo(value, "S").what == "C"
end

---@param known table<any, string[]>
---@param value any
---@param path string[]
---@param depth integer how far to follow its fields
local function name_all(known, value, path, depth)
  local kind = type(value)
  if known[value] or kind ~= "table" and kind ~= "function" and kind ~= "userdata" then return end
  known[value] = path
  for _, name in ipairs(kind == "table" and depth > 0 and sorted_names(value) or {}) do
    local longer = table.move(path, 1, #path, 1, {})
    table.insert(longer, name)
    name_all(known, rawget(value, name), longer, depth - 1)
  end
end

---What every process has already, each with its path from package.loaded.
---@return table<any, string[]>
local function list_known()
  local known = { [_G] = { "_G" } }
  for _, name in ipairs(STANDARD) do name_all(known, package.loaded[name], { name }, 1) end
  for _, name in ipairs(sorted_names(package.loaded)) do
    local module = package.loaded[name]
    if name == "polya" or name:find("^polya%.") then
      name_all(known, module, { name }, name == "polya" and 3 or 1)
    elseif type(module) == "table" then
      for _, field in ipairs(sorted_names(module)) do
        if is_c_function(module[field]) then name_all(known, module[field], { name, field }, 0) end
      end
    end
  end
  return known
end

---The globals that the compiled function may read: those whose names are among its constants.
---@param compiled string
---@return table<string, any>
local function globals_of(compiled)
  local used = {}
  for name, value in next, _G do
    if type(name) == "string" and #name <= 40
      and compiled:find("\4" .. string.char(0x81 + #name) .. name, 1, true) then
      used[name] = value
    end
  end
  return used
end

---@class code.Style
---@field globals? boolean send the globals that functions use
---@field strip? boolean leave out names and lines, which a fingerprint should not depend on

---A cell that two functions share is written once, and then by its number.
---@param writer store.Writer
---@param f function
---@param style code.Style
---@param cells table
local function write_function(writer, f, style, cells)
  local compiled = string.dump(f, style.strip)
  writer:put(string.pack("<c1s8", "L", compiled))
  writer:remember(f)
  for i = 1, debug.getinfo(f, "u").nups do
    local cell, _, value = debug.upvalueid(f, i), debug.getupvalue(f, i)
    writer:value(cells[cell], "")
    if not cells[cell] then
      cells.count = cells.count + 1
      cells[cell] = cells.count
      writer:value(value, "")
    end
  end
  writer:entries(style.globals and globals_of(compiled) or {}, "")
end

---@type table<any, string[]>?
local known

---Call when modules or plugins may have been loaded since the last time.
function code.refresh()
  known = list_known()
end

---@param value any
---@param style code.Style
---@return string
function code.encode(value, style)
  known = known or list_known()
  local cells = { count = 0 }
  return write(value, function(writer, other)
    if known[other] then
      writer:put("K")
      writer:entries(known[other], "")
    elseif type(other) == "table" then
      writer:put("M")
      writer:remember(other)
      writer:entries(other, "")
      writer:value(debug.getmetatable(other), "")
    elseif type(other) == "function" and not is_c_function(other) then
      write_function(writer, other, style, cells)
    else
      error(("%s cannot pass between processes"):format(tostring(other)), 0)
    end
  end, known)
end

---@param reader store.Reader
---@param globals table
---@param cells {f: function, index: integer}[]
---@return function
local function read_function(reader, globals, cells)
  local f = reader:remember(assert(load(reader:string(), "=parallel.map", "b")))
  for i = 1, debug.getinfo(f, "u").nups do
    local shared = cells[reader:value()]
    if shared then
      debug.upvaluejoin(f, i, shared.f, shared.index)
    else
      table.insert(cells, { f = f, index = i })
      debug.setupvalue(f, i, reader:value())
    end
  end
  reader:entries(globals)
  return f
end

---@param bytes string
---@param globals table what the functions get in place of _G
---@return any
function code.decode(bytes, globals)
  local cells = {}
  return read(bytes, {
    K = function(reader)
      local path = reader:entries {}
      local value = path[1] == "_G" and not path[2] and globals or require(path[1])
      for i = 2, #path do value = value[path[i]] end
      return value
    end,
    M = function(reader)
      local object = reader:entries(reader:remember {})
      return setmetatable(object, reader:value())
    end,
    L = function(reader) return read_function(reader, globals, cells) end,
  })
end

return code
