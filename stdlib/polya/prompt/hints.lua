-- Guesses what was meant: a name with a slip in it, or a habit from R or Python.
local core = require "polya.core"
local lexer = require "polya.prompt.lexer"
local members = require "polya.help.members"
local scope = require "polya.prompt.scope"

local hints = {}

-- Names that other languages have, and what does their job here.
local foreign_names = {
  c = "write a list as {1, 2, 3}, or as array{1, 2, 3} for arithmetic",
  len = "the length of x is #x", length = "the length of x is #x",
  q = "Ctrl-D leaves", quit = "Ctrl-D leaves", exit = "Ctrl-D leaves, and so does os.exit()",
  read = "csv.read(path) reads a CSV file", source = "dofile(path) runs a script",
  set = "seed(n) sets the seed",
  TRUE = "write true", True = "write true", FALSE = "write false", False = "write false",
}

---@param name string
---@param known table<string, any>
---@return string?
local function nearest_key(name, known)
  local names = {}
  for key in next, known do
    if lexer.is_name(key) then names[#names + 1] = key end
  end
  table.sort(names)
  if known[name] ~= nil then return nil end
  local nearest = core.nearest(name, names)
  return nearest and ("did you mean '%s'?"):format(nearest) or nil
end

---@param locals table<string, any>
---@return table<string, any>
local function visible(locals)
  local variables = scope:variables()
  for name, value in next, locals do variables[name] = value end
  return variables
end

--- For a variable that does not exist.
---@param name string
---@param variables table<string, any>
---@return string?
function hints.for_name(name, variables)
  if foreign_names[name] then return foreign_names[name] end
  for _, library in ipairs({ "math", "law", "polya" }) do
    if members.get(variables[library], name) then
      return ("did you mean '%s.%s'?"):format(library, name)
    end
  end
  return nearest_key(name, variables)
end

-- The line names the receiver, unless it is a result, which is then among the temporaries.
---@param name string
---@param line string
---@param variables table<string, any>
---@return string?
local function for_member(name, line, variables)
  local path = line:match("([%w_.]+)[.:]" .. name .. "%f[^%w_]")
  local receiver = members.resolve(variables, path or "")
  if receiver ~= nil then return nearest_key(name, members.of(receiver)) end
  local known = {}
  for key, value in next, variables do
    if type(key) == "string" and key:find("^%(temporary") and type(value) ~= "string" then
      for member in pairs(members.of(value)) do known[member] = true end
    end
  end
  return nearest_key(name, known)
end

-- A misspelt variable that was passed on as nil.
---@param line string
---@param variables table<string, any>
---@return string?
local function for_argument(line, variables)
  local tokens = lexer.significant(line)
  for i = 2, #tokens - 1 do
    local name = tokens[i].text
    local passed = tokens[i - 1].text:find("^[(,=]$") and tokens[i + 1].text:find("^[),}]$")
    local hint = passed and tokens[i].kind == "name" and variables[name] == nil
      and hints.for_name(name, variables)
    if hint then return ("'%s' has no value: %s"):format(name, hint) end
  end
end

---@param message string
---@param line string? the user's line that failed
---@param locals table<string, any>
---@return string?
function hints.for_error(message, line, locals)
  line = line or ""
  if message:find("did you mean", 1, true) then return nil end
  if message:find("attempt to compare") and line:find("^[%w_.]+%s*<%-") then
    return "assign with =, not <-"
  end
  local kind, name = message:match("a nil value %((%a+) '([%w_]+)'%)")
  if kind == "global" then return hints.for_name(name, visible(locals)) end
  if kind == "method" or kind == "field" then return for_member(name, line, visible(locals)) end
  if message:find("%f[%a]nil%f[%A]") or message:find("missing") then
    return for_argument(line, visible(locals))
  end
end

--- For an input that is only a name, or a dotted one, and has no value.
---@param code string
---@return string?
function hints.for_nil(code)
  local path, name = code:match("^%s*([%w_.]-)%.?([%a_][%w_]*)%s*$")
  if not path or not lexer.is_name(name) then return nil end
  local variables = scope:variables()
  if path ~= "" then return for_member(name, code, variables) end
  return not scope.cells[name] and hints.for_name(name, variables) or nil
end

local foreign_symbols = {
  { "\u{2018}", "use straight quotes" }, { "\u{201C}", "use straight quotes" },
  { "\u{2212}", "use - for a minus sign" }, { "\u{A0}", "the text has a no-break space" },
  { "!=", "'not equal' is ~=" }, { "&&", "write 'and'" }, { "||", "write 'or'" },
  { "[-+*/]=", "write x = x + 1 in full" }, { "%*%*", "a power is x^2" },
  { "[%w_]%$[%a_]", "a column is f.name" }, { "^#", "a comment starts with --" },
  { "=%[", "a list is {1, 2, 3}" }, { "^%[", "a list is {1, 2, 3}" },
  { "%([%w_]+=[^=]", "named arguments go in braces, as in f{name = 1}" },
}

--- For code that does not compile.
---@param code string
---@return string?
function hints.for_syntax(code)
  local parts = {}
  for i, token in ipairs(lexer.significant(code)) do
    parts[i] = token.kind == "string" and '""' or token.text
  end
  local bare = table.concat(parts)
  for _, habit in ipairs(foreign_symbols) do
    if bare:find(habit[1]) then return habit[2] end
  end
end

return hints
