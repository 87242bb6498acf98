-- The prompt's top-level locals. Each lives on as an upvalue, which later inputs share through
-- debug.upvaluejoin, so closures see assignments and <const> still holds.
local lexer = require "polya.prompt.lexer"

---@class Cell
---@field holder fun(): any has the variable as its one upvalue
---@field constant boolean

---@class Scope
---@field cells table<string, Cell>
local Scope = {}
Scope.__index = Scope

---@param f function
---@return table<string, integer>
local function upvalues_of(f)
  local indices = {}
  for index = 1, debug.getinfo(f, "u").nups do indices[debug.getupvalue(f, index)] = index end
  return indices
end

-- `_` is left out, since a local of that name would hide the last result.
---@param tokens Token[]
---@return string[]
local function names_in(tokens)
  local names, seen = {}, { _ = true, _ENV = true }
  for _, token in ipairs(tokens) do
    if token.kind == "name" and not seen[token.text] then
      names[#names + 1], seen[token.text] = token.text, true
    end
  end
  return names
end

-- Code that hands over whichever of the names are locals. The empty _ENV hides the globals.
---@param names string[]
---@return string
local function capture(names)
  local fields = {}
  for i, name in ipairs(names) do fields[i] = name .. " = " .. name end
  return ("\n;local _ENV = {} polya_keep(function() return {%s} end)"):format(
    table.concat(fields, ", "))
end

-- Drops closing comments, so that more code can follow on the same line.
---@param code string
---@return string
local function without_trailer(code)
  local tokens, length = lexer.tokens(code), #code
  while tokens[#tokens].kind == "space" or tokens[#tokens].kind == "comment" do
    length = length - #table.remove(tokens).text
  end
  return code:sub(1, length)
end

-- One line, so that the input keeps its line numbers.
---@param names string[]
---@return string
function Scope:declarations(names)
  local parts = {}
  for _, name in ipairs(names) do
    local cell = self.cells[name]
    if cell then
      parts[#parts + 1] = ("local %s%s = ... "):format(name, cell.constant and " <const>" or "")
    end
  end
  return table.concat(parts)
end

---@param captured fun(): table<string, any> what `capture` made
---@param code string
function Scope:keep(captured, code)
  local upvalues, values = upvalues_of(captured), captured()
  for _, name in ipairs(names_in(lexer.significant(code))) do
    -- The compiler folds `local n <const> = 5`, which then has a value but is no upvalue.
    local value = values[name]
    if upvalues[name] or value ~= nil then
      local function holder() return value end
      if upvalues[name] then debug.upvaluejoin(holder, 1, captured, upvalues[name]) end
      local assignment = ("%s%s\n;%s = nil"):format(self:declarations({ name }), code, name)
      self.cells[name] = { holder = holder, constant = not load(assignment) }
    end
  end
end

---@param body string
---@param names string[]
---@param chunk_name string
---@return function? wrapper
---@return string? problem
function Scope:wrap(body, names, chunk_name)
  local head = "local polya_keep, polya_pass = ... " .. self:declarations(names)
  return load(head .. "return function(...) " .. body .. "\nend", chunk_name, "t")
end

--- Compiles statements or expressions that are known to be valid on their own.
---@param code string
---@param chunk_name string
---@param is_expression boolean
---@return function? chunk
---@return string? problem
function Scope:compile(code, chunk_name, is_expression)
  local names = names_in(lexer.significant(code))
  local wrapper, problem
  if is_expression then
    -- A bare `return` would make a tail call, and an error would lose the user's line.
    local body = "return polya_pass(" .. without_trailer(code) .. ")"
    wrapper, problem = self:wrap(body, names, chunk_name)
  elseif code:find("local") then
    wrapper = self:wrap(code .. capture(names), names, chunk_name)
  end
  if not wrapper and not is_expression then -- nothing can follow a `return`
    wrapper, problem = self:wrap(code, names, chunk_name)
  end
  if not wrapper then return nil, problem end
  local chunk = wrapper(function(holder) self:keep(holder, code) end, function(...) return ... end)
  for name, index in pairs(upvalues_of(chunk)) do
    local cell = self.cells[name]
    if cell then debug.upvaluejoin(chunk, index, cell.holder, 1) end
  end
  return chunk
end

--- Every variable that the next input can see.
---@return table<string, any>
function Scope:variables()
  local variables = {}
  for name, value in next, _G do variables[name] = value end
  for name, cell in pairs(self.cells) do variables[name] = cell.holder() end
  return variables
end

return setmetatable({ cells = {} }, Scope)
