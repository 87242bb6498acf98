-- Splits Lua code into tokens. The code may be unfinished, as it is while being typed.
local lexer = {}

---@class Token
---@field kind "space"|"comment"|"string"|"number"|"keyword"|"name"|"symbol"
---@field text string
---@field open? boolean a string or comment that the code ends inside

---@type table<string, true>
lexer.keywords = {}
for word in ([[and break do else elseif end false for function goto if in local nil not or
  repeat return then true until while]]):gmatch("%a+") do
  lexer.keywords[word] = true
end

---@param code string
---@param at integer the opening quote
---@return integer? last
local function end_of_quoted(code, at)
  local quote, position = code:sub(at, at), at + 1
  while true do
    local found = code:find("[\\" .. quote .. "]", position)
    if not found or code:sub(found, found) == quote then return found end
    position = found + 2
  end
end

local simple = {
  { "space", "^%s+" }, { "comment", "^%-%-[^\n]*" }, { "name", "^[%a_][%w_]*" },
  { "number", "^%d[%d.]*[eE][-+]%d+" }, { "number", "^%.?%d[%w.]*" },
  { "symbol", "^%.%.%.?" }, { "symbol", "^[=~<>]=" }, { "symbol", "^::" }, { "symbol", "^." },
}

---@param code string
---@param at integer
---@return string kind
---@return integer? last nil if the token never closes
local function scan(code, at)
  local dashes, level = code:match("^(%-?%-?)%[(=*)%[", at)
  if level and dashes ~= "-" then
    local _, last = code:find("]" .. level .. "]", at, true)
    return dashes == "" and "string" or "comment", last
  end
  if code:find("^[\"']", at) then return "string", end_of_quoted(code, at) end
  for _, rule in ipairs(simple) do
    local _, last = code:find(rule[2], at)
    if last then return rule[1], last end
  end
  return "space", nil
end

---@param code string
---@return Token[]
function lexer.tokens(code)
  local tokens, at = {}, 1
  while at <= #code do
    local kind, last = scan(code, at)
    local text = code:sub(at, last)
    if lexer.keywords[text] then kind = "keyword" end
    tokens[#tokens + 1] = { kind = kind, text = text, open = not last }
    at = at + #text
  end
  return tokens
end

--- The tokens without spaces and comments.
---@param code string
---@return Token[]
function lexer.significant(code)
  local kept = {}
  for _, token in ipairs(lexer.tokens(code)) do
    if token.kind ~= "space" and token.kind ~= "comment" then kept[#kept + 1] = token end
  end
  return kept
end

---@param text any
---@return boolean
function lexer.is_name(text)
  return type(text) == "string" and text:find("^[%a_][%w_]*$") ~= nil and not lexer.keywords[text]
end

return lexer
