-- Tab completion. It reads variables and fields, but never makes a call: what a call would give
-- is known from its declaration.
local lexer = require "polya.prompt.lexer"
local members = require "polya.help.members"
local scope = require "polya.prompt.scope"
local topics = require "polya.help.topics"

local openers = { [")"] = "(", ["}"] = "{", ["]"] = "[" }

---@class Subject what is known of an expression
---@field value? any
---@field topic? Topic if it can be called
---@field class? Topic of its value
---@field receiver? Topic the class that a method was taken from

-- Each word, and what follows it if it is the only one; true if that depends on its value.
---@alias Offers table<string, string|true>

-- The innermost bracket that is open at a token, and the commas since.
---@param tokens Token[]
---@param last integer
---@return integer? index
---@return integer commas
local function open_bracket(tokens, last)
  local depth, commas = 0, 0
  for index = last, 1, -1 do
    local text = tokens[index].text
    if openers[text] then depth = depth + 1 end
    if text == "," and depth == 0 then commas = commas + 1 end
    if text == "(" or text == "{" or text == "[" then
      if depth == 0 then return index, commas end
      depth = depth - 1
    end
  end
  return nil, commas
end

---@param value any
---@return Subject
local function subject_of_value(value)
  local topic = topics.of_name_value(value) or topics.of_callable(value, "")
  return { value = value, topic = topic, class = topics.class_of(value) }
end

---@param callee Subject
---@return Subject
local function result_of(callee)
  local topic = callee.topic or {}
  if topic.makes then return { class = topic.makes } end
  if topic.returns == "model" and callee.receiver then return { class = callee.receiver } end
  return { class = topics.catalogue().classes[topic.returns] }
end

-- The expression that ends at a token.
---@param tokens Token[]
---@param last integer
---@return Subject
local function subject_at(tokens, last)
  local token, before = tokens[last] or {}, tokens[last - 1] or {}
  if token.text == ")" or token.text == "}" then
    local opener = open_bracket(tokens, last - 1)
    return opener and result_of(subject_at(tokens, opener - 1)) or {}
  end
  if token.kind ~= "name" then return {} end
  if before.text ~= "." and before.text ~= ":" then
    return subject_of_value(scope:variables()[token.text])
  end
  local owner = subject_at(tokens, last - 2)
  for _, member in ipairs(owner.class and owner.class.members or {}) do
    if member.key == token.text and member.kind == "method" then
      return { topic = member, receiver = owner.class }
    end
  end
  return subject_of_value(members.get(owner.value, token.text))
end

---@param subject Subject
---@return string
local function opening_for(subject)
  local topic = subject.topic
  if not topic then return "" end
  if topic.kind == "namespace" then return "." end
  if #(topic.children or {}) > 0 and topic.kind ~= "family" then return "" end
  local first = (topic.params or {})[1]
  return first and #topic.params == 1 and first.fields and not first.optional and "{" or "("
end

-- The fields of the table that is being written, if it is a declared argument, and its brace.
---@param tokens Token[]
---@param last integer
---@return Parameter[]? fields
---@return integer? brace
local function fields_at(tokens, last)
  local brace = open_bracket(tokens, last)
  if not brace or tokens[brace].text ~= "{" then return nil end
  local callee, position = brace - 1, 1
  if tokens[callee] and (tokens[callee].text == "(" or tokens[callee].text == ",") then
    local paren, commas = open_bracket(tokens, callee)
    if not paren or tokens[paren].text ~= "(" then return nil end
    callee, position = paren - 1, commas + 1
  end
  local params = (subject_at(tokens, callee).topic or {}).params or {}
  local rest = params[#params] and params[#params].name == "..." and params[#params] or nil
  local param = params[position] or rest
  return param and param.fields, brace
end

---@param tokens Token[]
---@return Offers?
local function offer_fields(tokens)
  local fields, brace = fields_at(tokens, #tokens)
  if not fields then return nil end
  local offers = {}
  for _, field in ipairs(fields) do offers[field.name] = " = " end
  for index = brace or 1, #tokens - 1 do
    local is_given = tokens[index + 1].text == "=" and open_bracket(tokens, index) == brace
    if is_given then offers[tokens[index].text] = nil end
  end
  return offers
end

---@param tokens Token[] the last is `.` or `:`
---@return Offers
local function offer_members(tokens)
  local owner, offers = subject_at(tokens, #tokens - 1), {}
  local wants_method = tokens[#tokens].text == ":"
  local found = owner.value == nil and members.of_class(owner.class or {})
    or members.of(owner.value)
  for name, kind in pairs(found) do
    if wants_method and kind == "method" then
      offers[name] = "("
    elseif not wants_method and (kind == "field" or not owner.class) then
      offers[name] = true
    end
  end
  return offers
end

---@param extra string[]
---@return Offers
local function offer_variables(extra)
  local offers = {}
  for _, name in ipairs(topics.sorted_keys(scope:variables())) do offers[name] = true end
  for _, name in ipairs(extra) do offers[name] = "" end
  return offers
end

---@return string[]
local function topic_names()
  local names = {}
  for _, topic in ipairs(topics.catalogue().list) do names[#names + 1] = topic.key or topic.name end
  return names
end

-- Inside a string: a help topic, or one of an option's choices; nil asks for file names.
---@param tokens Token[] those before the string
---@return Offers?
local function offer_strings(tokens)
  local last, name = tokens[#tokens] or {}, (tokens[#tokens - 1] or {}).text
  local choices = (last.text == "help" or last.text == "(" and name == "help") and topic_names()
  for _, field in ipairs(last.text == "=" and fields_at(tokens, #tokens) or {}) do
    if field.name == name then choices = field.choices end
  end
  if last.text == "=" and name == "metric" then
    choices = {}
    for i, metric in ipairs(topics.catalogue().by_name.distance.related or {}) do
      choices[i] = metric.key
    end
  end
  if not choices then return nil end
  local offers = {}
  for _, choice in ipairs(choices) do offers[choice] = "" end
  return offers
end

---@param offers Offers
---@param word string
---@return string[]
local function matching(offers, word)
  local found = {}
  for name in pairs(offers) do
    if name:sub(1, #word) == word then found[#found + 1] = name end
  end
  table.sort(found)
  return found
end

---@param tokens Token[] those before the word
---@param word string
---@return Offers
local function offer_names(tokens, word)
  local last = (tokens[#tokens] or {}).text
  if last == "." or last == ":" then return offer_members(tokens) end
  if last == "?" then return offer_variables(topic_names()) end
  local fields = (last == "{" or last == ",") and offer_fields(tokens)
  if fields and #matching(fields, word) > 0 then return fields end
  return offer_variables(topics.sorted_keys(lexer.keywords))
end

--- The words that could replace `word`, or nil for file names.
---@param before string the input up to the cursor
---@param word string the part of it that readline will replace
---@return string[]?
return function(before, word)
  local all = lexer.tokens(before)
  local last = all[#all] or {}
  if last.kind == "comment" then return {} end
  if last.kind == "string" and last.open then
    local offers = offer_strings(lexer.significant(before:sub(1, -#last.text - 1)))
    return offers and matching(offers, word)
  end
  local tokens = lexer.significant(before:sub(1, #before - #word))
  local offers = offer_names(tokens, word)
  local found = matching(offers, word)
  if #found ~= 1 or before:find("^%s*%?") then return found end
  local ending = offers[found[1]]
  if ending == true then
    table.insert(tokens, { kind = "name", text = found[1] })
    ending = opening_for(subject_at(tokens, #tokens))
  end
  return { found[1] .. ending }
end
