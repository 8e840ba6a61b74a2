//! The borrows and copies that a kernel's loop runs under.

use super::numbered;
use crate::emit::Emitter;
use crate::emit::unit::inlined;
use crate::ir::ExprId;
use crate::optimise::kernel::program::{Loan, Tenure};
use crate::syntax::names;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

/// How many borrows of each kind the runtime's `lend` takes.
const BORROWS: usize = 3;

pub struct Loans<'k, 'e>(Vec<(Ident, &'k Loan<'e>)>);

impl<'k, 'e> Loans<'k, 'e> {
    pub fn of(loans: &'k [Loan<'e>]) -> Self {
        let most = [(Tenure::Exclusive, BORROWS), (Tenure::Shared, BORROWS), (Tenure::Copied, usize::MAX)];
        let taken = most
            .into_iter()
            .flat_map(|(tenure, most)| loans.iter().filter(move |it| it.tenure == tenure).take(most));
        Self(taken.enumerate().map(|(id, loan)| (numbered("loan", id), loan)).collect())
    }

    /// The code for each expression that names a place through a loan.
    pub fn mentions(&self) -> impl Iterator<Item = (ExprId, TokenStream)> {
        self.0.iter().flat_map(|(name, loan)| {
            let code = if loan.tenure == Tenure::Copied { quote!(#name) } else { quote!((*#name)) };
            loan.mentions.iter().map(move |&mention| (mention, code.clone()))
        })
    }

    /// The loop, after its loans are taken. They end here.
    pub fn around(&self, mut code: TokenStream, emitter: &mut Emitter) -> TokenStream {
        self.mentions().for_each(|(mention, _)| drop(emitter.loans.remove(&mention)));
        let [exclusive, shared, copied] = [Tenure::Exclusive, Tenure::Shared, Tenure::Copied].map(|tenure| {
            let loans = self.0.iter().filter(|(_, loan)| loan.tenure == tenure);
            Vec::from_iter(loans.map(|(name, loan)| (quote!(#name), emitter.plain(loan.place))))
        });
        if !exclusive.is_empty() || !shared.is_empty() {
            let [(written, to_write), (read, to_read)]: [(Vec<_>, Vec<_>); 2] =
                [exclusive, shared].map(|mut loans| {
                    loans.resize(BORROWS, (quote!(_), quote!(())));
                    loans.into_iter().unzip()
                });
            let (rt, closure) = (names::private(), inlined(quote!(|#(#written,)* #(#read),*| #code)));
            code = quote!(#rt::kernel::lend((#((#to_write).__exclusive()),*), (#((#to_read).__lent()),*), #closure));
        }
        let copies = copied.iter().map(|(name, place)| quote!(let #name = #place;));
        quote!({ #(#copies)* #code })
    }
}
