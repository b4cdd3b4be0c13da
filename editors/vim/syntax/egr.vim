" egc's rule files.
if exists('b:current_syntax')
  finish
endif

syntax iskeyword @,48-57,_,.,$
syntax keyword egrDeclaration simplify rule lower fallback assumed op proposal inst def const setting set group
syntax keyword egrDeclaration location immediate modifier operands cost template test
syntax keyword egrClause where if when sem requires match manual asm cost ports tags late alias form needs shows
syntax keyword egrClause only encodes on selects emits omits then commutative
syntax keyword egrInner to at align space x each in tied early optional latency throughput bytes bits upto port
syntax keyword egrInner uniform opaque registers icmp
syntax keyword egrType half float double mem
syntax match egrType /\<i\%(\d\+\>\|\u\w*\|\$\w\+\|\ze(\)/
syntax match egrNumber /\%(\w\|\$\)\@1<!\%(0[xX]\x\+\|0b[01]\+\|\d\+\%(\.\d\+\)\=\)/
syntax match egrValue /%[0-9A-Za-z_.]\+/
syntax match egrConstant /#[0-9A-Za-z_.]\+/
syntax match egrParameter /\$\%(\w\+\|{\w\+}\)/
syntax match egrArrow /[-=~]>/
syntax match egrField /{[^{}"]*}/ contained
syntax region egrString start=/"/ skip=/\\./ end=/"/ oneline contains=egrField,egrParameter
syntax match egrComment /;.*/ contains=@Spell

highlight default link egrDeclaration Statement
highlight default link egrClause Keyword
highlight default link egrInner Keyword
highlight default link egrType Type
highlight default link egrNumber Number
highlight default link egrValue Identifier
highlight default link egrConstant Constant
highlight default link egrParameter PreProc
highlight default link egrArrow Operator
highlight default link egrField Special
highlight default link egrString String
highlight default link egrComment Comment

let b:current_syntax = 'egr'
