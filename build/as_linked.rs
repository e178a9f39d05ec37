pub fn source(_: &[crate::plan::Library]) -> Result<String, String> {
    Ok("macro_rules! as_linked { ($name:ident: $($item:tt)*) => { linked_function! { $($item)* } }; }".into())
}
impl crate::plan::Library {
    pub fn entry(&self) -> &'static crate::catalog::Entry {
        crate::catalog::LIBRARIES
            .into_iter()
            .find(|e| e.stem == self.component.facts().stem)
            .unwrap()
    }
}
