"""What the grammars call each sort of node. Their names seldom clash, so one set serves them all."""


def _named(names: str) -> frozenset[str]:
    return frozenset(names.split())


COMMENT = _named("comment line_comment block_comment")
STRING = _named(
    """string template_string regex jsx_text interpreted_string_literal raw_string_literal rune_literal
    string_literal char_literal character_literal multiline_string_literal heredoc_body string_array"""
)
INTERPOLATION = _named("interpolation template_substitution")
IMPORT = _named(
    """import_statement import_from_statement future_import_statement import_declaration import
    use_declaration extern_crate_declaration package_clause package_declaration package_header"""
)
# These have no name of their own, and take that of their variable or of the test whose body they are.
LAMBDA = _named(
    """lambda arrow_function function_expression generator_function func_literal closure_expression
    lambda_expression lambda_literal anonymous_function do_block"""
)
FUNCTION = LAMBDA | _named(
    """function_definition function_declaration generator_function_declaration method_definition
    method_declaration constructor_declaration secondary_constructor function_item macro_definition method
    singleton_method"""
)
CLASS = _named(
    """class_definition class_declaration abstract_class_declaration interface_declaration enum_declaration
    record_declaration object_declaration impl_item trait_item struct_item enum_item mod_item type_spec class
    module"""
)
OUTLINE = {
    "comment": COMMENT,
    "string": STRING,
    "interpolation": INTERPOLATION,
    "import": IMPORT,
    "function": FUNCTION,
    "class": CLASS,
}

# What holds statements.
BODY = _named(
    """module program source_file block statement_block statement_list body_statement block_body then else
    begin ensure constructor_body class_body declaration_list function_body lambda_literal"""
)
DECORATOR = _named("decorator attribute_item annotation marker_annotation")
CALL = _named(
    "call call_expression method_invocation macro_invocation new_expression object_creation_expression"
)
ARGUMENTS = _named("argument_list arguments value_arguments token_tree")
HANDLER = _named("except_clause catch_clause catch_block rescue rescue_modifier")
BRANCH = _named(
    """if_statement elif_clause if_expression if unless elsif if_modifier unless_modifier while_statement
    while_expression"""
)
RETURN = _named("return_statement return_expression return")
THROW = _named("raise_statement throw_statement throw_expression")
ASSERT = _named("assert_statement")
BINDING = _named(
    """assignment assignment_expression assignment_statement variable_declarator short_var_declaration
    var_spec const_spec let_declaration const_item static_item property_declaration type_alias
    type_alias_declaration type_alias_statement type_item public_field_definition"""
)
CAST = _named("as_expression type_assertion cast_expression type_assertion_expression")
TYPE = _named("type type_annotation")
