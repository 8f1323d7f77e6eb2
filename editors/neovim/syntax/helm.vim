" Go template actions over YAML-like text. A template is YAML only once it is
" rendered, so no rule for the text around the actions outlives its line.

if exists('b:current_syntax')
  finish
endif

syntax iskeyword @,48-57,_
syntax sync minlines=200
syntax cluster helmTemplate contains=helmAction,helmComment

syntax match helmTextConstant /\%([:=-] \)\@2<=\%(true\|false\|null\|\~\|[-+]\?\d\+\%(\.\d\+\)\?\)\ze\%(\s*$\|\s\+#\)/
syntax match helmTextMarker /^\%(---\|\.\.\.\)\S\@!\|\%([:-] \)\@2<=[|>][-+1-9]\{,2}\ze\s*$/
syntax region helmTextComment start=/\S\@1<!#/ end=/$/ contains=@helmTemplate,@Spell
syntax region helmTextString start=/[^ \t[{(,:=]\@1<!"/ skip=/\\[^{]/ end=/"\|$/ contains=@helmTemplate
syntax region helmTextString start=/[^ \t[{(,:=]\@1<!'/ skip=/''/ end=/'\|$/ contains=@helmTemplate

" An action that is still being typed ends where the next one starts.
syntax region helmAction matchgroup=helmDelimiter start=/{{\%(-\ze\s\)\?/ end=/\%(\s\@1<=-\)\?}}/ end=/\ze{{/
      \ contains=helmFunction,helmKeyword,helmConstant,helmNumber,helmField,helmBuiltin,helmVariable,helmOperator,helmString
syntax region helmComment start=+{{\%(-\s\+\)\?/\*+ end=+\*/\%(\s*-\?}}\)\?+ contains=@Spell
" A key may start with an action, and the later rule wins. The old engine is faster here.
syntax match helmTextKey /\%#=1\%(^\s*\%(- \+\)*\)\@80<=\%({{\%([^}]\|}}\@!\)*}}\|[^ \t:#"'{}[\]]\)\+\ze:\S\@!/ contains=@helmTemplate

syntax keyword helmKeyword contained if else end range with define template block break continue
syntax keyword helmConstant contained true false nil
syntax match helmFunction contained /\h\w*/
syntax match helmField contained /\.\w*/
syntax match helmBuiltin contained /[[:alnum:]_)]\@1<!\.\%(Values\|Release\|Chart\|Files\|Capabilities\|Template\|Subcharts\)\>/
syntax match helmVariable contained /\$\w*/
syntax match helmNumber contained /[-+]\?\<\d[[:alnum:]_.]*/
syntax match helmOperator contained /:=\|[=|]/
syntax region helmString contained start=/"/ skip=/\\./ end=/"\|$/
syntax region helmString contained start=/`/ end=/`/
syntax match helmString contained /'\%(\\.[^']*\|[^'\\]\)'/

highlight default link helmTextConstant Constant
highlight default link helmTextMarker PreProc
highlight default link helmTextComment Comment
highlight default link helmTextString String
highlight default link helmTextKey Identifier
highlight default link helmDelimiter Special
highlight default link helmComment Comment
highlight default link helmKeyword Keyword
highlight default link helmConstant Constant
highlight default link helmFunction Function
highlight default link helmField Identifier
highlight default link helmBuiltin Type
highlight default link helmVariable Identifier
highlight default link helmNumber Number
highlight default link helmOperator Operator
highlight default link helmString String

let b:current_syntax = 'helm'
