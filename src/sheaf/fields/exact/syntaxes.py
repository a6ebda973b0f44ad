"""Where each e-invoice syntax keeps the standard names.

Paths are XPath over the XML with its namespaces removed. The first path with a value wins.
"""

from typing import NamedTuple

Paths = dict[str, tuple[str, ...]]


class Syntax(NamedTuple):
    recognised_by: str
    fields: Paths
    item: str = ""
    item_fields: Paths = {}  # noqa: RUF012
    credit_note: str = "false()"
    currency: str | None = None  # Where the syntax itself implies one.


def _cii_party(role: str) -> Paths:
    party = f"//{role.title()}TradeParty"
    return {
        f"{role}_name": (f"{party}/Name",),
        f"{role}_tax_id": (
            f"{party}/SpecifiedTaxRegistration/ID[@schemeID='VA']",
            f"{party}/SpecifiedTaxRegistration/ID",
        ),
    }


def _ubl_party(role: str, element: str) -> Paths:
    party = f"/*/{element}/Party"
    return {
        f"{role}_name": (f"{party}/PartyLegalEntity/RegistrationName", f"{party}/PartyName/Name"),
        f"{role}_tax_id": (
            f"{party}/PartyTaxScheme[TaxScheme/ID='VAT']/CompanyID",
            f"{party}/PartyTaxScheme/CompanyID",
        ),
    }


# ZUGFeRD 1 and Factur-X name their containers differently, so these go by a part of the name.
_HEAD = "/*/*[contains(name(), 'ExchangedDocument') and not(contains(name(), 'Context'))]"
_SETTLEMENT = "/*/*/*[starts-with(name(), 'Applicable') and contains(name(), 'Settlement')]"
_SUMS = f"{_SETTLEMENT}/*[contains(name(), 'MonetarySummation')]"
# UNTDID 1001: the kinds of credit note.
_CREDIT = "[.='381' or .='261' or .='262' or .='296' or .='308' or .='396' or .='81' or .='83']"

CII = Syntax(
    recognised_by=f"{_HEAD}/ID and {_SETTLEMENT}",
    fields={
        "invoice_number": (f"{_HEAD}/ID",),
        "issue_date": (f"{_HEAD}/IssueDateTime/DateTimeString", f"{_HEAD}/IssueDateTime"),
        "due_date": (f"{_SETTLEMENT}//DueDateDateTime/DateTimeString",),
        "original_invoice_number": (f"{_SETTLEMENT}/InvoiceReferencedDocument/IssuerAssignedID",),
        **_cii_party("seller"),
        **_cii_party("buyer"),
        "net_amount": (f"{_SUMS}/TaxBasisTotalAmount",),
        "tax_amount": (
            f"{_SUMS}/TaxTotalAmount[@currencyID = ../../InvoiceCurrencyCode]",
            f"{_SUMS}/TaxTotalAmount",
        ),
        "total_amount": (f"{_SUMS}/GrandTotalAmount",),
        "currency": (f"{_SETTLEMENT}/InvoiceCurrencyCode",),
    },
    item="//IncludedSupplyChainTradeLineItem",
    item_fields={
        "description": ("SpecifiedTradeProduct/Name",),
        "quantity": ("*/BilledQuantity",),
        "unit_price": ("*/NetPriceProductTradePrice/ChargeAmount",),
        "amount": ("*/*/LineTotalAmount",),
    },
    credit_note=f"{_HEAD}/TypeCode{_CREDIT}",
)

UBL = Syntax(
    recognised_by="/Invoice/AccountingSupplierParty or /CreditNote/AccountingSupplierParty",
    fields={
        "invoice_number": ("/*/ID",),
        "issue_date": ("/*/IssueDate",),
        "due_date": ("/*/DueDate",),
        "original_invoice_number": ("/*/BillingReference/InvoiceDocumentReference/ID",),
        **_ubl_party("seller", "AccountingSupplierParty"),
        **_ubl_party("buyer", "AccountingCustomerParty"),
        "net_amount": ("/*/LegalMonetaryTotal/TaxExclusiveAmount",),
        "tax_amount": (
            "/*/TaxTotal/TaxAmount[@currencyID = /*/DocumentCurrencyCode]",
            "/*/TaxTotal/TaxAmount",
        ),
        "total_amount": ("/*/LegalMonetaryTotal/TaxInclusiveAmount",),
        "currency": ("/*/DocumentCurrencyCode",),
    },
    item="/*/InvoiceLine | /*/CreditNoteLine",
    item_fields={
        "description": ("Item/Name", "Item/Description"),
        "quantity": ("InvoicedQuantity", "CreditedQuantity"),
        "unit_price": ("Price/PriceAmount",),
        "amount": ("LineExtensionAmount",),
    },
    credit_note=f"/CreditNote or /*/InvoiceTypeCode{_CREDIT}",
)

CHINESE_DIGITAL = Syntax(
    recognised_by="/EInvoice",
    fields={
        "invoice_number": ("//InvoiceNumber", "//EIid"),
        "issue_date": ("//IssueTime", "//RequestTime"),
        "original_invoice_number": ("//OriginalInvoiceCode", "//OriginalInvoiceNumber"),
        "seller_name": ("//SellerName",),
        "seller_tax_id": ("//SellerIdNum",),
        "buyer_name": ("//BuyerName",),
        "buyer_tax_id": ("//BuyerIdNum",),
        "net_amount": ("//TotalAmWithoutTax",),
        "tax_amount": ("//TotalTaxAm",),
        "total_amount": ("//TotalTax-includedAmount",),
    },
    item="//IssuItemInformation",
    item_fields={
        "description": ("ItemName",),
        "quantity": ("Quantity",),
        "unit_price": ("UnPrice",),
        "amount": ("Amount",),
    },
    currency="CNY",
)

# OFD tags use these same element names.
CHINESE_TAGS = {
    "invoice_number": "InvoiceNo",
    "invoice_code": "InvoiceCode",
    "issue_date": "IssueDate",
    "seller_name": "SellerName",
    "seller_tax_id": "SellerTaxID",
    "buyer_name": "BuyerName",
    "buyer_tax_id": "BuyerTaxID",
    "net_amount": "TaxExclusiveTotalAmount",
    "tax_amount": "TaxTotalAmount",
    "total_amount": "TaxInclusiveTotalAmount",
}

CHINESE_OLDER = Syntax(
    recognised_by="/eInvoice",
    fields={name: (f"//{tag}",) for name, tag in CHINESE_TAGS.items()},
    item="//GoodsInfo",
    item_fields={
        "description": ("Item",),
        "quantity": ("Quantity",),
        "unit_price": ("Price",),
        "amount": ("Amount",),
    },
    currency="CNY",
)

RAIL_TICKET = Syntax(
    recognised_by="//ElectronicInvoiceRailwayETicketNumber",
    fields={
        "invoice_number": ("//ElectronicInvoiceRailwayETicketNumber",),
        "issue_date": ("//DateOfIssue",),
        "buyer_name": ("//NameOfPurchaser",),
        "buyer_tax_id": ("//UnifiedSocialCreditCodeOfPurchaser",),
        "net_amount": ("//TotalAmountExcludingTax",),
        "tax_amount": ("//TaxAmount",),
        "total_amount": ("//Fare",),
    },
    currency="CNY",
)

SYNTAXES = (CII, UBL, CHINESE_DIGITAL, CHINESE_OLDER, RAIL_TICKET)
